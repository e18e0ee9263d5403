import sys

from xbench.cli.main import main

sys.exit(main())
