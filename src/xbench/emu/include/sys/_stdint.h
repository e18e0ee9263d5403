// A private header of newlib, which the LLK includes.
#pragma once

#include <stdint.h>
