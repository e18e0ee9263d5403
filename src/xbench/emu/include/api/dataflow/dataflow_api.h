// The free-function data-movement API. Every data-movement kernel sees it, as under tt-metal.
#pragma once

#ifdef COMPILE_FOR_TRISC
#error "a compute kernel cannot use the NoC: api/dataflow/dataflow_api.h is for readers and writers"
#endif

#include "api/tensor/tensor_accessor.h"
#include "xbench/barriers.h"
#include "xbench/low_level.h"
#include "xbench/reads.h"
#include "xbench/semaphores.h"
#include "xbench/writes.h"
