#include "machine/compute_processor.h"

#include "checks/hazards.h"
#include "machine/accesses.h"
#include "machine/text.h"
#include "vector/unit.h"

namespace xbench {
namespace {

std::optional<Check> check_of(compute::Guard guard) {
    // In the order of compute::Guard.
    constexpr std::optional<Check> kChecks[] = {std::nullopt, Check::ComputeInit, Check::ComputeRegisters,
                                                Check::ComputeTiles};
    return kChecks[static_cast<size_t>(guard)];
}

// A bit for each CB that a wait names by a constant, which is then the last thing put in a0 on the way there.
uint64_t cbs_waited_on(const riscv::Image& image) {
    using riscv::Op;
    uint64_t cbs = 0, in_a0 = 0;
    for (const riscv::Instruction& each : image.instructions) {
        if (each.op == Op::Trap && each.imm == static_cast<int32_t>(abi::Trap::kCbWait)) cbs |= in_a0;
        if (each.rd == riscv::kA0 || each.op == Op::Jal || each.op == Op::Jalr) {
            const bool is_cb = each.op == Op::AddI && each.rs1 == 0 && static_cast<uint32_t>(each.imm) < abi::kMaxCbs;
            in_a0 = is_cb ? uint64_t{1} << each.imm : 0;
        }
    }
    return cbs;
}

}  // namespace

ComputeProcessor::ComputeProcessor(World& world, Processor& processor, const Launch& launch)
    : world_(world),
      processor_(processor),
      unit_(*this, {[&](const std::string& name) { return world.chip.cost(name); }}, world.journal.recording) {
    processor.vector_port = this;
    // A launch's time runs from its first kernel's start, and readers and writers start before the compute threads.
    const auto moves_data = [](const Launch::Kernel& kernel) { return kernel.processor != abi::Processor::kTrisc; };
    if (std::ranges::any_of(launch.kernels, moves_data)) {
        for (const compute::Engine engine : compute::kEngines)
            unit_.pipeline().issue(engine, unit_.pipeline().costs.late);
    }
}

ComputeProcessor::~ComputeProcessor() = default;

// The unit knows what went wrong, but not where.
template <typename Function>
auto ComputeProcessor::with_site(Function function) {
    try {
        return function();
    } catch (const compute::Fault& fault) {
        throw Fault{{processor_.site(), fault.what()}, check_of(fault.guard)};
    } catch (const compute::Unsupported& lack) {
        throw Fault{{processor_.site(), lack.what()}, std::nullopt, true};
    }
}

void ComputeProcessor::run(const vector::Step& step) {
    if (!vector_) vector_ = std::make_unique<vector::Unit>(unit_.registers(), step.wormhole);
    with_site([&] { vector_->run(step, processor_); });
}

void ComputeProcessor::settle_vector_work() {
    if (const Cycle cycles = vector_ ? with_site([&] { return vector_->settle(); }) : 0)
        unit_.pipeline().vector(cycles);
}

uint64_t ComputeProcessor::vector_instructions() const { return vector_ ? vector_->instructions() : 0; }

void ComputeProcessor::execute(uint32_t trap) {
    settle_vector_work();
    with_site([&] { unit_.execute(trap, &processor_.x[riscv::kA0], processor_.time); });
}

Cycle ComputeProcessor::after_cb_call(abi::Trap call, Cycle called) {
    settle_vector_work();
    return with_site(
        [&] { return unit_.after_cb_call(call, processor_.arg(0), processor_.arg(1), called, processor_.time); });
}

bool ComputeProcessor::reserve_before_pop(uint32_t cb, uint32_t pages, int32_t free) {
    return with_site([&] { return unit_.reserve_before_pop(cb, pages, free); });
}

std::array<Cycle, 3> ComputeProcessor::thread_times() {
    using compute::Engine;
    settle_vector_work();
    compute::Pipeline& pipeline = unit_.pipeline();
    pipeline.advance(processor_.time, 0);
    return {pipeline.reached(Engine::kUnpack), pipeline.reached(Engine::kMath), pipeline.reached(Engine::kPack)};
}

void ComputeProcessor::finish() {
    settle_vector_work();
    world_.scheduler.block(processor_, Wait::kCompute);
    world_.scheduler.pass_time(processor_, with_site([&] { return unit_.finish(processor_.time); }));
    for (const compute::Span& span : unit_.spans())
        world_.journal.add({processor_.kernel, processor_.tensix->core, Journal::Span::Kind::kEngine,
                            static_cast<uint32_t>(span.engine), 0, span.begin, span.end});
}

uint8_t* ComputeProcessor::l1(uint32_t address, uint32_t bytes, bool write) {
    const char* verb = write ? "packs" : "unpacks";
    if (!world_.memories.contains({}, address, bytes))
        throw Fault{{processor_.site(), text(verb, " ", count(bytes, "byte"), " at ", hex(address), ", outside L1")}};
    const Range range{address, address + bytes};
    note_tile_access(world_, processor_, range, write);
    if (write) world_.scheduler.l1_changed(*processor_.tensix, range, processor_.time);
    return processor_.l1->bytes + address;
}

compute::CbState ComputeProcessor::cb_state(uint32_t cb) {
    const CircularBuffer& buffer = processor_.tensix->cbs[cb % abi::kMaxCbs];
    return {buffer.seen_pushed - buffer.seen_popped, buffer.last_push};
}

bool ComputeProcessor::enforces(compute::Guard guard) {
    const Check check = *check_of(guard);
    if (!applies(world_, check, processor_)) return false;
    if (!is_excused(world_, check, processor_.site())) return true;
    fail(world_, check, processor_, "breaks a rule of the compute API");
    return false;
}

bool ComputeProcessor::ever_waits_on(uint32_t cb) {
    if (!waited_cbs_) waited_cbs_ = cbs_waited_on(*processor_.image);
    return *waited_cbs_ >> cb & 1;
}

std::string ComputeProcessor::text_at(uint32_t address) { return read_text(processor_, address); }

}  // namespace xbench
