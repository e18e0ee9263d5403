// The scalar unit and the configuration unit, which work on a thread's general registers.
#pragma once

#include "tensix/state.h"

namespace xbench::tensix {

void execute_scalar(State& state, Thread& thread, uint32_t word);
void execute_config(State& state, Thread& thread, uint32_t word);

// `index` counts words from the start of the first state.
void write_config(State& state, uint32_t index, uint32_t value);

}  // namespace xbench::tensix
