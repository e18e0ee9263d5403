#include "python/host.h"

#include <nanobind/stl/map.h>

#include "host/link.h"
#include "machine/machine.h"

namespace nb = nanobind;

namespace xbench::host {
namespace {

constexpr int kReadOnly = 0x100;  // PyBUF_READ, which Python 3.10's stable interface leaves out

// Nothing may be thrown through the driver.
std::function<void()> without_errors(nb::object call) {
    return [call] {
        nb::gil_scoped_acquire gil;
        try {
            call();
        } catch (nb::python_error& error) {
            error.discard_as_unraisable(call);
        }
    };
}

nb::list started(Link& link) {
    nb::list cores;
    for (const noc::Coord node : link.started()) {
        const auto memory =
            nb::steal(PyMemoryView_FromMemory(reinterpret_cast<char*>(link.low_l1(node)), Link::kLowBytes, kReadOnly));
        cores.append(nb::make_tuple(node.x, node.y, memory, link.sizes(node)));
    }
    return cores;
}

}  // namespace

void bind(nb::module_& module) {
    nb::class_<Link>(module, "Link")
        // It is never freed, since the driver uses it until the very end of the process.
        .def_static(
            "connect",
            [](bool is_wormhole, uint32_t go_address, uint32_t signal_byte, uint8_t go, uint8_t init) {
                return the_link = new Link(is_wormhole, {go_address, signal_byte, go, init});
            },
            nb::rv_policy::reference)
        .def("attach",
             [](Link& self, Machine& machine, uint32_t cb_base, nb::object on_first_go, nb::object on_due) {
                 self.attach(&machine.world().memories, cb_base);
                 self.on_first_go = without_errors(on_first_go);
                 self.on_due = without_errors(on_due);
             })
        .def("detach",
             [](Link& self) {
                 self.attach(nullptr, 0);
                 self.on_first_go = self.on_due = nullptr;
             })
        .def("add_bank", [](Link& self, uint8_t x, uint8_t y, uint64_t offset) { self.add_bank({x, y}, offset); })
        .def("stray_writes",
             [](const Link& self) {
                 nb::list writes;
                 for (const auto& [node, address, word] : self.stray_writes)
                     writes.append(nb::make_tuple(node.x, node.y, address, word));
                 return writes;
             })
        .def("settle", &Link::settle)
        .def("started", started)
        .def_ro("transfers", &Link::transfers);
}

}  // namespace xbench::host
