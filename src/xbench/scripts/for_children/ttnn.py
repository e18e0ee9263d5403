"""What `import ttnn` finds in a process that a script has spawned: the look-alike's names, and no device."""

import sys

from xbench.scripts.lookalike.namespace import modules

sys.modules.update(modules([]))
