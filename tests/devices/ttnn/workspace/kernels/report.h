// One row of a DRAM tensor, staged in CB 31. The tensor's accessor is the first compile-time arg, its address the first
// common arg, and the row the first runtime arg.
#pragma once

#include <cstdint>

#include "api/dataflow/dataflow_api.h"

class Report {
public:
    Report() {
        noc_async_read(row(), get_write_ptr(kCb), kBytes);
        noc_async_read_barrier();
    }

    ~Report() {
        noc_async_write(get_write_ptr(kCb), row(), kBytes);
        noc_async_write_barrier();
    }

    volatile uint32_t& operator[](uint32_t word) {
        return reinterpret_cast<volatile uint32_t*>(get_write_ptr(kCb))[word];
    }

private:
    static constexpr uint32_t kCb = 31;
    static constexpr uint32_t kBytes = 64;

    static uint64_t row() {
        const auto tensor = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0), kBytes);
        return tensor.get_noc_addr(get_arg_val<uint32_t>(0));
    }
};
