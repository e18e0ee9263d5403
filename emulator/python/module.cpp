// What Python sees of the emulator's core. A kernel's text crosses as bytes, since it need not be valid UTF-8.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <cstring>

#include "python/host.h"
#include "python/network.h"
#include "run/run.h"

namespace nb = nanobind;

namespace xbench {
namespace {

using Words = std::vector<uint32_t>;
using Span = std::pair<uint32_t, uint32_t>;
template <typename Byte>
using Rows = nb::ndarray<Byte, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

nb::bytes as_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

std::span<const uint8_t> as_span(const nb::bytes& bytes) {
    return {static_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

template <typename Items, typename Convert>
nb::list listed(const Items& items, Convert convert) {
    nb::list list;
    for (const auto& item : items) list.append(convert(item));
    return list;
}

nb::list names(std::span<const char* const> names) {
    return listed(names, [](const char* name) { return nb::str(name); });
}

// Calls `copy(memory, row, bytes)` for each of a tensor's banks and the matching row of `rows`.
template <typename Byte, typename Copy>
void for_each_bank(Machine& machine, size_t number, Rows<Byte> rows, Copy copy) {
    Memories& memories = machine.world().memories;
    const Tensor& tensor = memories.tensors().at(number);
    if (rows.shape(0) != tensor.nodes.size() || rows.shape(1) > tensor.range.size())
        throw std::invalid_argument("the array does not match the tensor's banks");
    for (size_t row = 0; row < rows.shape(0); ++row)
        copy(memories.to_write({tensor.dram, tensor.nodes[row]}, tensor.range), rows.data() + row * rows.shape(1),
             rows.shape(1));
}

void bind_launch(nb::module_& module) {
    nb::class_<riscv::Image>(module, "Image")
        .def("__init__", [](riscv::Image* self, const noc::Chip& chip, nb::bytes code, nb::bytes ram, uint32_t entry,
                            bool computes) {
            const auto cycles = [&](const char* name) { return static_cast<int>(std::lround(chip.cost(name))); };
            const bool is_blackhole = !chip.arch.is_wormhole();
            new (self) riscv::Image(
                as_span(code), as_span(ram), entry,
                {cycles(computes ? "compute_result" : "multiply"), cycles(computes ? "compute_result" : "ram_load"),
                 cycles("l1_load"), chip.cost("l1_store"), chip.cost(computes ? "compute_fetch" : "fetch"),
                 chip.cost("vector_fetch"), is_blackhole, is_blackhole});
        });

    nb::class_<Launch>(module, "Launch")
        .def(nb::init<>())
        .def_rw("poisons_cbs", &Launch::poisons_cbs)
        .def_rw("record_timeline", &Launch::record_timeline)
        .def_rw("shake", &Launch::shake)
        .def("make_free",
             [](Launch& self, bool reads, bool writes, bool compute, std::optional<nb::bytes> zone) {
                 self.free.reads = reads, self.free.writes = writes, self.free.compute = compute;
                 if (zone) self.free.zone.emplace(zone->c_str(), zone->size());
             })
        .def("make_code_free",
             [](Launch& self, uint32_t kernel, const std::vector<Span>& addresses) {
                 const riscv::Image& image = *self.kernels.at(kernel).images.at(0);
                 std::vector<bool>& is_free = self.free.instructions[kernel];
                 is_free.resize(image.instructions.size());
                 for (const auto& [start, end] : addresses)
                     for (uint32_t at = image.index_of(start); at < image.index_of(end); ++at) is_free[at] = true;
             })
        .def_rw("draw", &Launch::draw)
        .def("refill",
             [](Launch& self, const races::Suspect& suspect) {
                 for (const auto& it : suspect.bytes)
                     it.second.for_each([&](Range range) { self.refilled.push_back({it.first, range}); });
             })
        .def("garble", [](Launch& self, const checks::StrayRead& read) { self.garbled.add(read.bytes); })
        .def("set_firmware_memory",
             [](Launch& self, Span zeros, Span counters, Span inline_words) {
                 const auto range = [](Span span) { return Range{span.first, span.second}; };
                 self.firmware_memory = {range(zeros), range(counters), range(inline_words)};
             })
        .def(
            "add_kernel",
            [](Launch& self, std::vector<std::shared_ptr<const riscv::Image>> images, uint32_t processor, Words cores,
               std::vector<Words> args, Words common_args, std::optional<uint8_t> only_noc) {
                self.kernels.push_back({std::move(images), static_cast<abi::Processor>(processor % kProcessors),
                                        std::move(cores), std::move(args), std::move(common_args), only_noc});
            },
            nb::arg("images"), nb::arg("processor"), nb::arg("cores"), nb::arg("args"), nb::arg("common_args"),
            nb::arg("only_noc").none())
        .def("add_cb",
             [](Launch& self, uint32_t index, uint32_t address, uint32_t pages, uint32_t page_bytes, uint32_t format,
                bool backed_by_tensor, uint32_t face_rows, uint32_t faces, Words cores) {
                 self.cbs.push_back({index, address, pages, page_bytes, static_cast<tensix::Format>(bits(format, 0, 4)),
                                     backed_by_tensor, face_rows, faces, std::move(cores)});
             })
        .def("add_semaphore", [](Launch& self, uint32_t id, uint32_t initial, Words cores) {
            self.semaphores.push_back({id, initial, std::move(cores)});
        });

    nb::class_<Tensor>(module, "Tensor")
        .def("__init__",
             [](Tensor* self, std::string name, bool dram, uint32_t address, uint32_t size, Words nodes, Words bytes) {
                 if (size > UINT32_MAX - address || nodes.size() != bytes.size())
                     throw std::invalid_argument("the tensor does not fit its memory");
                 new (self) Tensor(std::move(name), dram, {address, address + size}, std::move(nodes), bytes);
             });
}

void bind_findings(nb::module_& module) {
    module.attr("CHECKS") = names(kCheckNames);
    module.attr("WAITS") = names(kWaitNames);
    module.attr("MAX_PRINTS") = Journal::kMaxPrints;
    module.attr("ANY_OPTION") = abi::kAnyOption;
    module.attr("MENTION") = std::string(1, kMention);
    module.attr("MENTIONED_CALL") = std::string(1, kMentionedCall);
    module.attr("CALL") = std::string(1, kCall);
    module.def("semaphore_at", semaphore_at);
    nb::class_<Site>(module, "Site")
        .def_ro("kernel", &Site::kernel)
        .def_ro("thread", &Site::thread)
        .def_ro("core", &Site::core)
        .def_ro("pc", &Site::pc)
        .def_ro("ra", &Site::ra);
    nb::class_<Finding>(module, "Finding")
        .def_ro("site", &Finding::site)
        .def_ro("mentions", &Finding::mentions)
        .def_prop_ro("text", [](const Finding& self) { return as_bytes(self.text); });
    nb::class_<races::Suspect>(module, "Suspect").def_ro("finding", &races::Suspect::finding);
    nb::class_<checks::StrayRead>(module, "StrayRead")
        .def_ro("finding", &checks::StrayRead::finding)
        .def_prop_ro("check",
                     [](const checks::StrayRead& self) { return kCheckNames[static_cast<size_t>(self.check)]; })
        .def_ro("excused", &checks::StrayRead::excused);
    nb::class_<Fault>(module, "Fault").def_ro("finding", &Fault::finding).def_ro("unsupported", &Fault::unsupported);
    nb::class_<Violation>(module, "Violation")
        .def_ro("finding", &Violation::finding)
        .def_ro("excused", &Violation::excused)
        .def_prop_ro("check", [](const Violation& self) { return kCheckNames[static_cast<size_t>(self.check)]; });
}

nb::list critical_path(const Run& run) {
    return listed(run.path().entries(), [](const profile::Path::Entry& entry) {
        const auto& [site, kind, name, detail, signal, over_dram] = entry.activity;
        return nb::make_tuple(Site(site), static_cast<int>(kind), name, detail, std::optional(signal), over_dram,
                              entry.cycles, entry.waited);
    });
}

nb::list waits_for_room(const Run& run) {
    return listed(run.path().waits_for_room(),
                  [](const auto& it) { return nb::make_tuple(it.first.first, it.first.second, it.second); });
}

void bind_run(nb::module_& module) {
    nb::enum_<Run::Status>(module, "Status")
        .value("RUNNING", Run::Status::kRunning)
        .value("FINISHED", Run::Status::kFinished)
        .value("DEADLOCKED", Run::Status::kDeadlocked)
        .value("FAULTED", Run::Status::kFaulted);

    nb::class_<Shelf>(module, "Shelf").def(nb::init<>());
    nb::class_<Run>(module, "Run")
        .def(
            "__init__",
            [](Run* self, Machine& machine, const Launch& launch, uint64_t checks_off, Waivers waivers,
               decltype(checks::InitProbe::name) init_name, decltype(checks::InitProbe::settings) init_settings,
               decltype(checks::InitProbe::is_by_hand) is_by_hand, std::optional<Shelf*> shelf) {
                new (self) Run(machine, launch, {{checks_off}, std::move(waivers)},
                               {std::move(init_name), std::move(init_settings), std::move(is_by_hand)},
                               shelf.value_or(nullptr));
            },
            nb::keep_alive<1, 2>(), nb::keep_alive<1, 9>())
        .def("stop", &Run::stop)
        .def("is_played", &Run::is_played)
        .def("advance", &Run::advance)
        .def("critical_path", critical_path)
        .def("waits_for_room", waits_for_room)
        .def("failure", [](const Run& self) { return self.failure(); })
        .def("cause", [](const Run& self) { return self.cause(); })
        .def("hints", [](const Run& self) { return self.hints(); })
        .def("notes", [](const Run& self) { return self.notes(); })
        .def("suspects", &Run::suspects)
        .def("last_vector_init", &Run::last_vector_init)
        .def("stray_reads", [](const Run& self) { return self.stray_reads(); })
        .def("activities", &Run::activities);
}

nb::list take_prints(Machine& machine) {
    const auto value = [](const Journal::Print::Value& value) {
        const auto* text = std::get_if<std::string>(&value.second);
        return nb::make_tuple(value.first,
                              text ? nb::object(as_bytes(*text)) : nb::int_(std::get<uint64_t>(value.second)));
    };
    return listed(std::exchange(machine.world().journal.prints, {}), [&](const Journal::Print& print) {
        return nb::make_tuple(print.site, as_bytes(print.format), listed(print.values, value));
    });
}

nb::list processor_totals(Machine& machine) {
    return listed(machine.processors(), [](const Processor* processor) {
        const auto& coprocessor = processor->core->coprocessor;
        // Each compute thread is given with the engine that it drives.
        return nb::make_tuple(processor->site(), processor->now.began, processor->time, processor->now.waited,
                              processor->computes() ? coprocessor->busy(processor->thread) : 0);
    });
}

template <uint64_t (tensix::Coprocessor::*count)() const>
uint64_t on_all_cores(Machine& machine) {
    uint64_t total = 0;
    for (const Core& core : machine.world().cores) total += core.coprocessor ? (*core.coprocessor.*count)() : 0;
    return total;
}

nb::tuple timeline(Machine& machine) {
    const Journal& journal = machine.world().journal;
    const auto span = [](const Journal::Span& span) {
        return nb::make_tuple(span.site, static_cast<int>(span.kind), span.name, span.detail, span.begin, span.end);
    };
    return nb::make_tuple(listed(journal.spans, span), listed(journal.names, as_bytes), journal.dropped_spans);
}

// With the spare copies of a shard's address, which kernels use too.
void copy_tensors(Machine& machine, Machine& source) {
    World &to = machine.world(), &from = source.world();
    to.memories.set_tensors(from.memories.tensors());
    for (const Tensor& tensor : from.memories.tensors())
        for (uint32_t index = 0; index < (tensor.dram ? to.chip.banks.size() : to.cores.size()); ++index)
            std::memcpy(to.memories.to_write({tensor.dram, index}, tensor.range),
                        from.memories.to_read({tensor.dram, index}, tensor.range), tensor.range.size());
}

nb::tuple loads(Machine& machine) {
    const noc::Loads loads = machine.world().network.loads();
    const auto link = [](const noc::Loads::Link& link) {
        return nb::make_tuple(link.noc, link.router.x, link.router.y, std::string(1, link.axis), link.busy_cycles);
    };
    return nb::make_tuple(listed(loads.links, link), loads.bank_busy_cycles);
}

void bind_machine(nb::module_& module) {
    nb::class_<Machine>(module, "Machine")
        .def("__init__",
             [](Machine* self, const noc::Chip& chip, const Words& l1_banks, uint32_t cb_base, uint32_t poison,
                uint32_t threads) { new (self) Machine(chip, l1_banks, cb_base, poison, threads); })
        .def("set_tensors",
             [](Machine& self, std::vector<Tensor> tensors) { self.world().memories.set_tensors(std::move(tensors)); })
        .def("write",
             [](Machine& self, size_t tensor, Rows<const uint8_t> rows) {
                 for_each_bank(self, tensor, rows, [](uint8_t* memory, const uint8_t* row, size_t bytes) {
                     std::memcpy(memory, row, bytes);
                 });
             })
        .def("read",
             [](Machine& self, size_t tensor, Rows<uint8_t> rows) {
                 for_each_bank(self, tensor, rows, [](const uint8_t* memory, uint8_t* row, size_t bytes) {
                     std::memcpy(row, memory, bytes);
                 });
             })
        .def("set_clock_epoch",
             [](Machine& self, uint32_t core, uint64_t epoch) { self.world().cores.at(core).clock_epoch = epoch; })
        .def("take_prints", take_prints)
        .def("printed", [](Machine& self) { return self.world().journal.printed; })
        .def("cycles",
             [](const Machine& self) {
                 Cycle last = 0;
                 for (const Processor* processor : self.processors()) last = std::max(last, processor->time);
                 return last;
             })
        .def("instructions",
             [](const Machine& self) {
                 uint64_t total = 0;
                 for (const Processor* processor : self.processors()) total += processor->executed;
                 return total;
             })
        .def("traffic",
             [](Machine& self) {
                 const Journal::Traffic& bytes = self.world().journal.traffic;
                 return nb::make_tuple(bytes.dram_read, bytes.dram_write, bytes.l1_read, bytes.l1_write,
                                       bytes.multicast);
             })
        .def("processor_totals", processor_totals)
        .def("vector_instructions", on_all_cores<&tensix::Coprocessor::vector_instructions>)
        .def("matrix_instructions", on_all_cores<&tensix::Coprocessor::matrix_instructions>)
        .def("data_requests",
             [](Machine& self) {
                 return std::pair(self.world().journal.traffic.reads, self.world().journal.traffic.writes);
             })
        .def("timeline", timeline)
        .def("copy_tensors", copy_tensors)
        .def("backed_off", [](Machine& self) { return self.world().network.backed_off(); })
        .def("loads", loads);
}

}  // namespace
}  // namespace xbench

NB_MODULE(_core, module) {
    module.doc() = "The emulator's core.";
    nb::set_leak_warnings(false);  // an object that lives until Python exits is no news to a user
    xbench::noc::bind(module);
    xbench::bind_launch(module);
    xbench::bind_findings(module);
    xbench::bind_machine(module);
    xbench::bind_run(module);
    xbench::host::bind(module);
}
