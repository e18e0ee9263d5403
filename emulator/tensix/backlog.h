// What one core's instructions have yet to do to values.
//
// No time and no check depends on the values that pass from an unpacker through the matrix unit to a packer. So an
// instruction only leaves a job here. The jobs are done when someone wants their bytes of L1 or their rows of Dst,
// unless another thread of the host has done them by then.
#pragma once

#include <cstring>
#include <new>
#include <type_traits>

#include "base/l1.h"
#include "tensix/crew.h"

namespace xbench::tensix {

class Backlog final : public L1::Debtor {
public:
    struct Witness {
        virtual void will_write(const Backlog& backlog, Range range) = 0;
        virtual void hands_over(Backlog& backlog, std::span<const std::byte> jobs) = 0;
        virtual void settles(Backlog& backlog, std::span<const std::byte> jobs) = 0;
        // Something other than a job works on the values.
        virtual void is_bypassed() = 0;
    };

    Backlog(L1& l1, Crew& crew);
    Backlog(const Backlog&) = delete;

    // For a launch, in which the registers start empty.
    void begin();
    void end();

    // `job(contents)` must not throw, or point to anything. `work` is about how many nanoseconds it takes.
    template <typename Job>
    void add(uint32_t work, const Job& job) {
        static_assert(std::is_trivially_copyable_v<Job> && alignof(Job) <= sizeof(JobFunction));
        if (work_ >= kBatchWork || size_ + kBytesOf<Job> > sizeof jobs_) [[unlikely]]
            hand_over();
        const JobFunction function = run<Job>;
        std::memcpy(jobs_ + size_, &function, sizeof function);
        std::memcpy(jobs_ + size_ + sizeof function, &job, sizeof job);
        if (witness) [[unlikely]]
            clear_padding<Job>(jobs_ + size_ + sizeof function);
        last_ = function;
        size_ += kBytesOf<Job>;
        work_ += work;
        is_settled_ = false;
    }

    // Lets the last job take on more, if it is of this kind and `take(job)` agrees.
    template <typename Job, typename Take>
    bool extend(uint32_t work, Take take) {
        if (!size_ || last_ != run<Job>) return false;
        if (!take(*std::launder(reinterpret_cast<Job*>(jobs_ + size_ - kBytesOf<Job> + sizeof(JobFunction)))))
            return false;
        work_ += work;
        return true;
    }

    void will_read(Range range) { l1_.mark(L1::kToBeRead, range); }
    void will_write(Range range) {
        l1_.mark(L1::kToBeWritten, range);
        if (witness) witness->will_write(*this, range);
    }

    void settle() override;
    // For the vector unit, whose values steer a kernel.
    Dst& dst() {
        if (!is_settled_) settle();
        if (witness) witness->is_bypassed();
        return contents_.dst;
    }

    // These two do again what a witness was told of.
    void hand_over(std::shared_ptr<const Batch> batch);
    void settle(std::span<const std::byte> jobs);

    const L1& l1() const { return l1_; }
    Witness* witness = nullptr;

private:
    static constexpr uint32_t kBatchWork = 60'000;
    template <typename Job>
    static constexpr uint32_t kBytesOf = (2 * sizeof(JobFunction) + sizeof(Job) - 1) & -sizeof(JobFunction);

    template <typename Job>
    static const std::byte* run(const std::byte* job, Contents& contents) {
        (*std::launder(reinterpret_cast<const Job*>(job)))(contents);
        return job + kBytesOf<Job> - sizeof(JobFunction);
    }

    // So that a witness finds equal jobs equal.
    template <typename Job>
    static void clear_padding(std::byte* job) {
#if __has_builtin(__builtin_clear_padding)
        __builtin_clear_padding(reinterpret_cast<Job*>(job));
#endif
        std::fill(job + sizeof(Job), job + kBytesOf<Job> - sizeof(JobFunction), std::byte{});
    }

    void hand_over();
    std::span<const std::byte> take_jobs();

    L1& l1_;
    Crew& crew_;
    uint32_t size_ = 0, work_ = 0;
    JobFunction last_ = nullptr;
    bool is_settled_ = true, has_handed_over_ = false;
    alignas(JobFunction) std::byte jobs_[16384]{};
    Crew::Line line_{&contents_};
    Contents contents_;
};

}  // namespace xbench::tensix
