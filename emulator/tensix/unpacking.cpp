#include "tensix/unpacking.h"

#include "base/vectorised.h"

namespace xbench::tensix {
namespace {

constexpr uint32_t kFaceRows = 16;
constexpr uint32_t kGarbledBits = 0x4101'4101;  // a value of any format changes

XBENCH_VECTORISED void cut_to_tf32(uint32_t* values, uint32_t count) {
    for (size_t i = 0; i < count; ++i) values[i] = truncated(values[i], kTf32Places);
}

void fetch(const Unpacking& job, const uint8_t* l1, uint32_t* values) {
    const uint32_t size = value_bits(job.how.in);
    std::fill(values + job.in_l1, values + job.count, 0);
    if (!job.in_l1) return;
    if (is_block(job.how.in)) {
        return decode_blocks(job.how.in, l1 + job.start, job.has_exponents ? l1 + job.exponents : &job.forced_exponent,
                             job.has_exponents, job.first, job.in_l1, values);
    }
    decode(job.how, l1 + job.start, job.in_l1, job.run, job.stride, values);
    for (uint32_t n = 0; job.garbled.size() && n < job.in_l1; ++n)
        if (job.garbled.contains(job.start + n / job.run * job.stride + n % job.run * size / 8))
            values[n] ^= kGarbledBits;
    if (size == 32 && !job.to_dst) cut_to_tf32(values, job.count);
}

XBENCH_VECTORISED void put_in_dst(const Unpacking& job, const uint32_t* values, Dst& dst) {
    const bool wide = value_bits(job.how.out) == 32, is_short = has_short_exponent(job.how.out);
    for (uint32_t done = 0; done < job.count; done += kColumns, values += kColumns) {
        const uint32_t row = (job.place + done) / kColumns % job.rows, count = std::min(kColumns, job.count - done);
        uint32_t kept[kColumns];
        if (count < kColumns) dst.read(row, wide, kept);
        for (uint32_t i = 0; i < count; ++i)
            kept[i] = wide       ? wide_into_dst(values[i])
                      : is_short ? float16_into_dst(values[i])
                                 : bfloat16_into_dst(values[i]);
        dst.write(row, wide, kept);
    }
}

void put_in_source(const Unpacking& job, const uint32_t* values, BankValues& bank) {
    int32_t place = job.place;
    for (uint32_t done = 0, count; done < job.count; done += count, place += count) {
        const uint32_t column = place & (kColumns - 1), row = job.rows + place / kColumns;
        count = std::min(kColumns - column, job.count - done);
        if (place < 0) continue;
        if (!job.transposes) {
            count = std::min((kSourceRows - row % kSourceRows) * kColumns - column, job.count - done);
            std::copy_n(values + done, count, bank.row_to_change(row) + column);
        } else {
            uint32_t* to = bank.row_to_change(row / kFaceRows * kFaceRows + column) + row % kFaceRows;
            for (uint32_t i = 0; i < count; ++i) to[i * kColumns] = values[done + i];
        }
    }
}

}  // namespace

void Unpacking::operator()(Contents& contents) const {
    BankValues& to = contents.banks[unit][bank];
    const uint32_t at = (rows * kColumns + place) % (kSourceRows * kColumns);
    if (!to_dst && !transposes && place >= 0 && at + count <= kSourceRows * kColumns)
        return fetch(*this, contents.l1, to.row_to_change(0) + at);
    alignas(64) uint32_t values[kMostValues];
    fetch(*this, contents.l1, values);
    to_dst ? put_in_dst(*this, values, contents.dst) : put_in_source(*this, values, to);
}

}  // namespace xbench::tensix
