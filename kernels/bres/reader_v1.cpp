// Reads every entry's weight tile and input block from DRAM.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"
#include "reading.h"

void kernel_main() {
    const auto weights = weight_tensor();
    const auto inputs = input_tensor();

    for_each_row([&](Row row) {
        for (uint32_t entry = 0; entry < row.entries(); ++entry) {
            push_entry([&](uint32_t weight_address, uint32_t input_address) {
                read_block<1>(weights, row.weight(entry), weight_address);
                read_block<kBlockTiles>(inputs, row.input(entry), input_address);
            });
        }
    });
}
