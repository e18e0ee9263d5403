// The object form of the NoC API. Each kind of source or destination describes itself with a noc_traits_t.
#pragma once

#include "api/dataflow/dataflow_api.h"

enum class NocOptions : uint32_t {
    DEFAULT = 0,
    TXN_ID = 1,
    POSTED = 2,
    CUSTOM_VC = 4,
    MCAST_INCL_SRC = 8,
    INLINE_L1 = 16,
    INLINE_REG = 32,
};

constexpr NocOptions operator|(NocOptions left, NocOptions right) {
    return static_cast<NocOptions>(static_cast<uint32_t>(left) | static_cast<uint32_t>(right));
}
constexpr bool has_flag(NocOptions options, NocOptions flag) {
    return static_cast<uint32_t>(options) & static_cast<uint32_t>(flag);
}

struct NocOptVals {
    uint32_t vc = NOC_UNICAST_WRITE_VC;
    uint32_t trid = 0;
};

template <typename T>
struct noc_traits_t {
    static_assert(sizeof(T) == 0, "this type cannot be an end of a Noc transfer; is its header included?");
};

template <typename>
inline constexpr bool noc_zero_l1_endpoint_v = false;
template <typename>
inline constexpr bool is_scratchpad_v = false;

class Noc {
public:
    enum class AddressType { NOC, LOCAL_L1 };
    static constexpr uint32_t INVALID_TXN_ID = 0xFFFF'FFFF;

private:
    template <typename T>
    using From = typename noc_traits_t<T>::src_args_type;
    template <typename T>
    using To = typename noc_traits_t<T>::dst_args_type;
    template <typename T>
    using ToMany = typename noc_traits_t<T>::dst_args_mcast_type;

public:
    XBENCH_API Noc() = default;
    XBENCH_API explicit Noc(uint8_t noc) : noc_(noc) {}

    XBENCH_API uint8_t get_noc_id() const { return noc_; }
    XBENCH_API bool is_local_bank(uint32_t x, uint32_t y) const { return xbench::is_this_core(x, y, noc_); }
    XBENCH_API bool is_local_addr(uint64_t address) const { return xbench::is_on_this_core(address, noc_); }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t MostBytes = xbench::kAnyLength, bool = true,
              typename Source, typename Destination>
    XBENCH_API void async_read(const Source& source, const Destination& destination, uint32_t bytes,
                               const From<Source>& from, const To<Destination>& to,
                               const NocOptVals& values = {}) const {
        if constexpr (has_flag(Options, NocOptions::TXN_ID)) noc_async_read_set_trid(values.trid, noc_);
        noc_async_read<MostBytes>(remote_source(source, from), local_destination(destination, to), bytes, noc_,
                                  channel<Options>(values));
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t = xbench::kAnyLength, typename Source>
    XBENCH_API void set_async_read_state(const Source& source, uint32_t bytes, const From<Source>& from,
                                         const NocOptVals& values = {}) const {
        noc_async_read_one_packet_set_state<true>(remote_source(source, from), bytes, channel<Options>(values), noc_);
        if constexpr (has_flag(Options, NocOptions::TXN_ID)) noc_async_read_set_trid(values.trid, noc_);
    }

    // With MostBytes of a packet or less, the size is the state's and `bytes` is ignored.
    template <NocOptions = NocOptions::DEFAULT, uint32_t MostBytes = xbench::kAnyLength, typename Source,
              typename Destination>
    XBENCH_API void async_read_with_state(const Source& source, const Destination& destination, uint32_t bytes,
                                          const From<Source>& from, const To<Destination>& to,
                                          const NocOptVals& = {}) const {
        if constexpr (xbench::packets(MostBytes)) {
            noc_async_read_one_packet_with_state(remote_source(source, from), local_destination(destination, to), 0,
                                                 noc_);
        } else {
            noc_async_read_with_state(remote_source(source, from), local_destination(destination, to), bytes, noc_);
        }
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t MostBytes = xbench::kAnyLength, bool = true,
              typename Source, typename Destination>
    XBENCH_API void async_write(const Source& source, const Destination& destination, uint32_t bytes,
                                const From<Source>& from, const To<Destination>& to,
                                const NocOptVals& values = {}) const {
        if constexpr (has_flag(Options, NocOptions::TXN_ID)) noc_async_write_set_trid(values.trid, noc_);
        noc_async_write<MostBytes, true, has_flag(Options, NocOptions::POSTED)>(
            local_source(source, from), remote_destination(destination, to), bytes, noc_, channel<Options>(values));
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t = xbench::kAnyLength, typename Destination>
    XBENCH_API void set_async_write_state(const Destination& destination, uint32_t bytes, const To<Destination>& to,
                                          const NocOptVals& values = {}) const {
        static_assert(!has_flag(Options, NocOptions::TXN_ID), "a write with state cannot have a transaction id");
        noc_async_write_one_packet_set_state<has_flag(Options, NocOptions::POSTED)>(remote_destination(destination, to),
                                                                                    bytes, noc_, values.vc);
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t MostBytes = xbench::kAnyLength, typename Source,
              typename Destination>
    XBENCH_API void async_write_with_state(const Source& source, const Destination& destination, uint32_t bytes,
                                           const From<Source>& from, const To<Destination>& to,
                                           const NocOptVals& = {}) const {
        static_assert(!has_flag(Options, NocOptions::TXN_ID), "a write with state cannot have a transaction id");
        if constexpr (xbench::packets(MostBytes)) {
            noc_async_write_one_packet_with_state(local_source(source, from), remote_destination(destination, to),
                                                  noc_);
        } else {
            noc_async_write_with_state(local_source(source, from), remote_destination(destination, to), bytes, noc_);
        }
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t MostBytes = xbench::kAnyLength, bool = true,
              typename Source, typename Destination>
    XBENCH_API void async_write_multicast(const Source& source, const Destination& destination, uint32_t bytes,
                                          uint32_t num_dests, const From<Source>& from, const ToMany<Destination>& to,
                                          bool linked = false) const {
        static_assert(!has_flag(Options, NocOptions::TXN_ID | NocOptions::POSTED),
                      "a multicast cannot be posted or have a transaction id");
        const uint64_t rectangle =
            noc_traits_t<Destination>::template dst_addr_mcast<AddressType::NOC>(destination, *this, to);
        if constexpr (has_flag(Options, NocOptions::MCAST_INCL_SRC)) {
            noc_async_write_multicast_loopback_src(local_source(source, from), rectangle, bytes, num_dests, linked,
                                                   noc_);
        } else {
            noc_async_write_multicast<MostBytes>(local_source(source, from), rectangle, bytes, num_dests, linked, noc_);
        }
    }

    template <NocOptions Options = NocOptions::DEFAULT, typename Destination>
    XBENCH_API void inline_dw_write(const Destination& destination, uint32_t value, const To<Destination>& to,
                                    uint8_t byte_enables = 0xF, const NocOptVals& values = {}) const {
        static_assert(!has_flag(Options, NocOptions::TXN_ID), "an inline write cannot have a transaction id");
        noc_inline_dw_write<InlineWriteDst::DEFAULT, has_flag(Options, NocOptions::POSTED)>(
            remote_destination(destination, to), value, byte_enables, noc_, channel<Options>(values));
    }

    // Clears L1 with reads of this core's block of zeros.
    template <typename Destination>
    XBENCH_API void async_write_zeros(const Destination& destination, uint32_t bytes,
                                      const To<Destination>& to = {}) const {
        uint32_t address = local_destination(destination, to);
        const uint64_t zeros = get_noc_addr(MEM_ZEROS_BASE, noc_);
        if (bytes >= MEM_ZEROS_SIZE) noc_async_read_one_packet_set_state(zeros, MEM_ZEROS_SIZE, 0, noc_);
        for (; bytes >= MEM_ZEROS_SIZE; bytes -= MEM_ZEROS_SIZE, address += MEM_ZEROS_SIZE) {
            noc_async_read_one_packet_with_state(MEM_ZEROS_BASE, address, 0, noc_);
        }
        if (bytes) noc_async_read(zeros, address, bytes, noc_);
    }

    // Clears part of a DRAM page from `zeros`, L1 that the kernel has cleared for up to a packet.
    template <typename DSpec, typename Scratch>
    XBENCH_API void async_write_zeros(const TensorAccessor<DSpec>& tensor, uint32_t bytes,
                                      const To<TensorAccessor<DSpec>>& to, const Scratch& zeros) const {
        const uint64_t address = remote_destination(tensor, to);
        for (uint32_t done = 0; done < bytes; done += NOC_MAX_BURST_SIZE) {
            noc_async_write(local_source(zeros, {}), address + done,
                            std::min<uint32_t>(bytes - done, NOC_MAX_BURST_SIZE), noc_);
        }
    }

    XBENCH_API void write_zeros_l1_barrier() const { noc_async_read_barrier(noc_); }
    XBENCH_API void write_zeros_dram_barrier() const { noc_async_write_barrier(noc_); }

    template <NocOptions Options = NocOptions::DEFAULT>
    XBENCH_API void async_read_barrier(const NocOptVals& values = {}) const {
        xbench::barrier(xbench::abi::pending::kReads, noc_, trid<Options>(values));
    }
    template <NocOptions Options = NocOptions::DEFAULT>
    XBENCH_API void async_write_barrier(const NocOptVals& values = {}) const {
        xbench::barrier(xbench::abi::pending::kWritesAcked, noc_, trid<Options>(values));
    }
    template <NocOptions Options = NocOptions::DEFAULT>
    XBENCH_API void async_writes_flushed(const NocOptVals& values = {}) const {
        using namespace xbench::abi::pending;
        xbench::barrier(has_flag(Options, NocOptions::POSTED) ? kPostedWritesSent : kWritesSent, noc_,
                        trid<Options>(values));
    }
    XBENCH_API void async_atomic_barrier() const { noc_async_atomic_barrier(noc_); }
    XBENCH_API void async_full_barrier() const { noc_async_full_barrier(noc_); }
    XBENCH_API bool is_read_trid_flushed(uint32_t trid) const {
        return ncrisc_noc_read_with_transaction_id_flushed(noc_, trid);
    }

private:
    template <NocOptions Options>
    XBENCH_API static uint32_t channel(const NocOptVals& values) {
        return has_flag(Options, NocOptions::CUSTOM_VC) ? values.vc : NOC_UNICAST_WRITE_VC;
    }
    template <NocOptions Options>
    XBENCH_API static uint32_t trid(const NocOptVals& values) {
        return has_flag(Options, NocOptions::TXN_ID) ? values.trid : xbench::abi::kAnyTrid;
    }

    template <typename T>
    XBENCH_API uint64_t remote_source(const T& end, const From<T>& args) const {
        return noc_traits_t<T>::template src_addr<AddressType::NOC>(end, *this, args);
    }
    template <typename T>
    XBENCH_API uint32_t local_source(const T& end, const From<T>& args) const {
        return noc_traits_t<T>::template src_addr<AddressType::LOCAL_L1>(end, *this, args);
    }
    template <typename T>
    XBENCH_API uint64_t remote_destination(const T& end, const To<T>& args) const {
        return noc_traits_t<T>::template dst_addr<AddressType::NOC>(end, *this, args);
    }
    template <typename T>
    XBENCH_API uint32_t local_destination(const T& end, const To<T>& args) const {
        return noc_traits_t<T>::template dst_addr<AddressType::LOCAL_L1>(end, *this, args);
    }

    uint8_t noc_ = noc_index;
};

#include "xbench/transfer_ends.h"
