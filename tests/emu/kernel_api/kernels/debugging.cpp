// Prints, zones and assertions, which leave what a kernel does unchanged.
#include "api/debug/assert.h"
#include "api/debug/dprint.h"
#include "api/debug/kernel_profiler.hpp"
#include "api/debug/ring_buffer.h"
#include "api/debug/waypoint.h"
#include "harness.h"

enum class Side : uint8_t { kLeft, kRight };

void test() {
    DeviceZoneScopedN("outer");
    {
        DeviceZoneScopedSumN1("first");
        DeviceZoneScopedSumN2("second");
        DeviceZoneScopedNIf("left out", false);
        DeviceTimestampedData("core", me());
        DeviceRecordEvent(9);
    }
    uint32_t beats = 0;
    RISC_POST_HEARTBEAT(beats);
    WAYPOINT("HERE");
    WATCHER_RING_BUFFER_PUSH(me());
    ASSERT(me() < kCores);
    if (me() == 1) {
        DPRINT("core {}: {:#06x} {} {}\n", me(), 255u, get_arg_val<int32_t>(1), uint64_t{1} << 40);
        DEVICE_PRINT("{} {:.2f} {} {} {} {}\n", 0.1f, 2.5, bf16_t(0x3FC0), true, 'c', Side::kRight);
        DPRINT_DATA0("on NoC 0\n");
        DPRINT_DATA1("on NoC 1\n");
        DPRINT_UNPACK("computing\n");
        DPRINT_MATH("computing\n");
        DPRINT_PACK("computing\n");
    }
    expect(get_absolute_logical_x() == me());
}
