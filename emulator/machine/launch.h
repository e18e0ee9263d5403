// A program as the core takes it. Cores are row-major numbers.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "abi.h"
#include "machine/strays.h"
#include "machine/world.h"
#include "riscv/image.h"

namespace xbench {

struct Launch {
    struct Kernel {
        std::vector<std::shared_ptr<const riscv::Image>> images;  // one for each of its threads
        abi::Processor processor;
        std::vector<uint32_t> cores;
        std::vector<std::vector<uint32_t>> args;  // for each of `cores`
        std::vector<uint32_t> common_args;
        std::optional<uint8_t> only_noc;

        bool operator==(const Kernel& other) const {
            const auto is_same = [](const auto& a, const auto& b) {
                return a == b || (a->code == b->code && a->ram == b->ram && a->entry == b->entry);
            };
            return std::ranges::equal(images, other.images, is_same) &&
                   std::tie(processor, cores, args, common_args, only_noc) ==
                       std::tie(other.processor, other.cores, other.args, other.common_args, other.only_noc);
        }
    };

    struct CircularBuffer {
        uint32_t index, address, pages, page_bytes;
        tensix::Format format;
        bool backed_by_tensor;
        uint32_t face_rows, faces;
        std::vector<uint32_t> cores;

        bool operator==(const CircularBuffer&) const = default;
    };

    struct Semaphore {
        uint32_t id, initial;
        std::vector<uint32_t> cores;

        bool operator==(const Semaphore&) const = default;
    };

    bool is_same_program(const Launch& other) const {
        return kernels == other.kernels && cbs == other.cbs && semaphores == other.semaphores &&
               poisons_cbs == other.poisons_cbs;
    }

    std::vector<Kernel> kernels;
    std::vector<CircularBuffer> cbs;
    std::vector<Semaphore> semaphores;
    FirmwareMemory firmware_memory;

    bool poisons_cbs = false;
    bool record_timeline = false;
    bool keeps_step = false;                       // compute threads pass their CB waits in the order of modelled time
    std::optional<uint64_t> shake;                 // the seed of its random delays
    std::vector<std::pair<Node, Range>> refilled;  // bytes that start with other values than usual
    Strays garbled;                                // reads get other values than these bytes hold
    FreeWork free;
    uint32_t draw = 0;  // chooses the random waits of multicasts that contend
};

}  // namespace xbench
