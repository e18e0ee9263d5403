// ttnn's reduce code asks for this header of newlib's.
#include <stdint.h>
