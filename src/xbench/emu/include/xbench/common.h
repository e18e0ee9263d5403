// What every kernel sees before its first line, whether it moves data or computes.
#pragma once

#include "xbench/args.h"
#include "xbench/cbs.h"
#include "xbench/chip.h"
#include "xbench/debug.h"
