// A program as the core takes it. Cores are row-major numbers.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "abi.h"
#include "checks/fault.h"
#include "races/unwritten.h"
#include "riscv/image.h"

namespace xbench {

struct Launch {
    struct Kernel {
        std::shared_ptr<const riscv::Image> image;
        abi::Processor processor;
        std::vector<uint32_t> cores;
        std::vector<std::vector<uint32_t>> args;  // for each of `cores`
        std::vector<uint32_t> common_args;
        std::optional<uint8_t> only_noc;
    };
    struct CircularBuffer {
        uint32_t index, address, pages, page_bytes;
        std::string dtype;
        bool backed_by_tensor;
        std::array<uint32_t, 3> tile;  // its rows, its columns and the rows in a face
        std::vector<uint32_t> cores;
    };
    struct Semaphore {
        uint32_t id, initial;
        std::vector<uint32_t> cores;
    };

    std::vector<Kernel> kernels;
    std::vector<CircularBuffer> cbs;
    std::vector<Semaphore> semaphores;
    Checks checks;
    bool poisons_cbs;
    bool record_timeline = false;
    std::optional<uint64_t> shake = {};         // the seed of its random delays
    std::vector<races::Suspect> refilled = {};  // whose bytes start with other values than usual
    bool free_compute = false;                  // tile operations take no time
    uint32_t draw = 0;                          // chooses the random waits of multicasts that contend
};

}  // namespace xbench
