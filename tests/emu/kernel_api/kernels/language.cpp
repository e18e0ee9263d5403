// What the processor lacks in hardware, and the standard library.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <optional>

#include "harness.h"

struct Constructed {
    uint32_t core = me() + 1;
} constructed;
alignas(64) uint32_t table[5] = {5, 3, 9, 1, 7};
uint32_t zeroed[100];

struct Shape {
    virtual uint32_t sides() const { return 0; }
};
struct Square : Shape {
    uint32_t sides() const override { return 4; }
};

void arithmetic() {
    const float x = get_arg_val<float>(2);  // 1.5
    const int64_t minus_seven = get_arg_val<int32_t>(1);
    expect(x * x + 1 == 3.25f && 1 / x > 0.666f && int(x * -3) == -4 && float(minus_seven) == -7.0f);
    expect(double(x) / 3 == 0.5 && std::sqrt(x * 6) == 3 && std::floor(-x) == -2 &&
           std::abs(std::exp(x) - 4.4816891f) < 1e-5f);
    expect((minus_seven << 40) / (minus_seven - 2) == 855175710492 &&
           uint64_t(minus_seven) % uint64_t(3 - minus_seven) == 9);
}

void memory() {
    auto* bytes = reinterpret_cast<uint8_t*>(slot(0));
    const uint32_t length = 10 + me();
    for (uint32_t from : {0, 1, 4}) {
        for (uint32_t to : {0, 3, 4, 16}) {
            std::iota(bytes, bytes + 32, 0);
            std::memmove(bytes + to, bytes + from, length);
            expect(bytes[to] == from && bytes[to + length - 1] == from + length - 1 &&
                   bytes[to + length] == to + length);
            std::memset(bytes + 64 + from, 0xEE, length + 1);
            std::memcpy(bytes + 64 + from, bytes + to, length);
            expect(std::memcmp(bytes + 64 + from, bytes + to, length) == 0 && bytes[64 + from + length] == 0xEE);
            expect(std::memcmp(bytes + 64 + from, bytes + to, length + 1) > 0);
        }
    }
    expect(std::strlen("abcd" + me()) == 4 - me());
}

void test() {
    expect(constructed.core == me() + 1 && zeroed[me()]++ == 0 && reinterpret_cast<uintptr_t>(table) % 64 == 0);
    table[0] += me();
    std::sort(table, table + 5);
    expect(table[1] == 3 && table[4] == 9 && std::optional(table[0]).value() == 1);
    Square square;
    Shape* volatile shape = &square;
    expect(shape->sides() == 4 && std::array<uint32_t, 3>{4, 5, 6}.at(me()) == 4 + me());
    expect(std::min(me() + 9, 8ul) == 8 && std::max(8ul, me() + 9) == me() + 9 && std::min<uint32_t>(me(), 8u) == me());
    arithmetic();
    memory();
}
