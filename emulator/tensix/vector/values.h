// SFPI's vectors. A kernel holds them by handle, and one that no handle leads to is used again.
#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "tensix/vector/lanes.h"

namespace xbench::tensix::vector {

struct Value : Register {
    // All but the first are put off, for the instruction that uses them to take in.
    enum class Form : uint8_t { kReady, kConstant, kProduct, kNegation };

    Form form = Form::kReady;
    bool negated = false;       // of a product
    uint32_t scope = 0;         // the condition under which it was made
    Register* alias = nullptr;  // the constant LReg that it is, if any
    Value *left = nullptr, *right = nullptr;

    Register& storage() { return alias ? *alias : *this; }
};

class Values {
public:
    // The handle 0 is that of a variable that was never set. The constant LRegs have the next ones.
    explicit Values(RegisterFile& registers) : values_(kCount) {
        for (uint32_t index = kWritableRegisters; index <= kLaneIdRegister; ++index)
            values_[index].alias = &registers[index];
        collect({});
    }

    Value& operator[](uint32_t handle) { return values_[handle - kFirstHandle < kCount ? handle - kFirstHandle : 0]; }
    uint32_t handle(const Value& value) const { return kFirstHandle + (&value - values_.data()); }
    Value& constant_register(uint32_t index) { return values_[index]; }

    Value& make(uint32_t scope) {
        Value& value = *free_.back();
        free_.pop_back();
        value.form = Value::Form::kReady;
        value.ready = 0;
        value.scope = scope;
        return value;
    }

    // A step makes a few values at most.
    bool running_out() const { return free_.size() < 4; }

    // Keeps a value from the next collection.
    void keep(const Register* storage) {
        if (storage >= values_.data() && storage <= &values_.back()) mark(*static_cast<const Value*>(storage));
    }

    // Any word that looks like a handle is taken for one.
    void collect(std::initializer_list<std::span<const uint32_t>> memories) {
        for (const auto words : memories) {
            for (const uint32_t word : words) {
                if (word - kFirstHandle < kCount) mark(values_[word - kFirstHandle]);
            }
        }
        free_.clear();
        for (uint32_t index = kCount; --index > kLaneIdRegister;) {
            if (!kept_[index]) free_.push_back(&values_[index]);
        }
        kept_.reset();
        if (running_out())
            throw Mistake(text("the kernel holds about ", kCount, " vectors at once, and the chip has room for ",
                               kWritableRegisters));
    }

private:
    static constexpr uint32_t kCount = 192, kFirstHandle = 0x5F91'C000;

    void mark(const Value& value) {
        const size_t index = &value - values_.data();
        if (kept_[index]) return;
        kept_.set(index);
        if (value.form >= Value::Form::kProduct) mark(*value.left);
        if (value.form == Value::Form::kProduct) mark(*value.right);
    }

    std::vector<Value> values_;
    std::vector<Value*> free_;
    std::bitset<kCount> kept_;
};

}  // namespace xbench::tensix::vector
