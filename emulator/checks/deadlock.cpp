#include "checks/deadlock.h"

#include "base/text.h"

namespace xbench {

Finding activity(World&, const Processor& processor) {
    return {processor.site(), text("waits: ", kWaitNames[static_cast<int>(processor.now.wait)], " ", hex(processor.now.wait_detail))};
}

}  // namespace xbench
