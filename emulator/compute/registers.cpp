#include "compute/registers.h"

namespace xbench::compute {

void Registers::configure(bool wide, bool full_sync) {
    wide_ = wide;
    sections_ = full_sync ? 1 : 2;
}

void Registers::acquire() {
    if (commits_ >= releases_ + sections_ && enforced()) {
        throw Fault(Guard::kRegisters, join("the tile registers never come free: ", commits_,
                                            " calls of tile_regs_commit, but ", releases_, " of tile_regs_release"));
    }
    acquired_ = true;
    pipeline_.issue(Engine::kMath, pipeline_.costs.handshake);
    pipeline_.hold(Engine::kMath, released_at_[commits_ % sections_]);
}

void Registers::commit() {
    if (!acquired_ && enforced()) throw Fault(Guard::kRegisters, "tile_regs_commit without tile_regs_acquire");
    acquired_ = false;
    pipeline_.issue(Engine::kMath, pipeline_.costs.handshake);
    committed_at_[commits_++ % sections_] = pipeline_.free_at(Engine::kMath) + pipeline_.costs.hand_over;
}

void Registers::wait() {
    waited_ = true;
    pipeline_.issue(Engine::kPack, pipeline_.costs.handshake);
}

void Registers::release() {
    if (!waited_ && enforced()) throw Fault(Guard::kRegisters, "tile_regs_release without tile_regs_wait");
    waited_ = false;
    const uint32_t section = releases_++ % sections_;
    for (uint32_t i = 0; i < capacity(); ++i) {
        if (auto& held = registers_[section * capacity() + i]) held->written = held->packed = false;
    }
    pipeline_.hold(Engine::kPack, committed_at_[section]);
    pipeline_.run(Engine::kPack, {pipeline_.costs.handshake, pipeline_.costs.release});
    released_at_[section] = pipeline_.free_at(Engine::kPack);
}

void Registers::finish() const {
    if (releases_ + waited_ > commits_ && enforced()) {
        throw Fault(Guard::kRegisters, join("the packer waits for ever: ", releases_ + waited_,
                                            " calls of tile_regs_wait, but ", commits_, " of tile_regs_commit"));
    }
}

const Register& Registers::read(uint32_t index) { return for_math(index); }

Register& Registers::write(uint32_t index) {
    Register& held = for_math(index);
    if (held.packed && enforced()) {
        throw Fault(Guard::kRegisters,
                    join("tile register ", index,
                         " is changed after it was packed. The packer starts only at tile_regs_commit, so it would "
                         "pack the new values"));
    }
    held.written = true;
    return held;
}

const Register& Registers::pack(uint32_t index) {
    if (!waited_ && enforced())
        throw Fault(Guard::kRegisters, join("tile register ", index, " is packed without tile_regs_wait"));
    if (commits_ + acquired_ <= releases_ && enforced()) {
        throw Fault(Guard::kRegisters,
                    join("tile register ", index, " is packed, but no tile_regs_commit has handed it over"));
    }
    // With acquire_dst, the commit comes after the pack in the kernel's text.
    pipeline_.hold(Engine::kPack, commits_ > releases_ ? committed_at_[releases_ % sections_]
                                                       : pipeline_.free_at(Engine::kMath) + pipeline_.costs.hand_over);
    Register& held = at(releases_, index);
    held.packed = true;
    return held;
}

Register& Registers::for_vector(uint32_t index, bool writes) {
    const bool for_packer = !acquired_ && commits_ > releases_;
    pipeline_.set_vector_engine(for_packer ? Engine::kPack : Engine::kMath);
    if (!for_packer) return writes ? write(index) : for_math(index);
    // Such kernels wait for math with a raw SEMWAIT, in place of tile_regs_wait.
    waited_ = true;
    pipeline_.hold(Engine::kPack, committed_at_[releases_ % sections_]);
    Register& held = at(releases_, index);
    held.written |= writes;
    return held;
}

Register& Registers::for_math(uint32_t index) {
    if (!acquired_ && enforced())
        throw Fault(Guard::kRegisters, join("tile register ", index, " is used without tile_regs_acquire"));
    return at(commits_, index);
}

Register& Registers::at(uint64_t turn, uint32_t index) {
    if (index >= capacity() && enforced()) {
        throw Fault(Guard::kRegisters,
                    join("tile register ", index, " does not exist: there are ", capacity(), " with ", wide_ ? 32 : 16,
                         "-bit accumulation and ", sections_ == 1 ? "full" : "half", " sync"));
    }
    auto& held = registers_[(turn % sections_ * capacity() + index) % total()];
    if (!held) held = std::make_unique<Register>();
    if (!held->written) {
        held->tile = {};
        held->reduced = false;
    }
    return *held;
}

}  // namespace xbench::compute
