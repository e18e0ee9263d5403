#include "checks/inits.h"

#include "base/text.h"

namespace xbench::checks {
namespace {

using abi::Family;
using abi::Trap;

constexpr char kNotStarted[] = "the kernel has not called compute_kernel_hw_startup, which must come first";

// The call that must follow an init of the unpackers, if one must.
const char* uninit_of(Family family) {
    return family == Family::kTilize       ? "tilize_uninit"
           : family == Family::kFastTilize ? "fast_tilize_uninit"
           : family == Family::kUntilize   ? "untilize_uninit"
                                           : nullptr;
}

std::string block_text(Family family, uint32_t variant) {
    return family == Family::kMatmul ? text(variant >> 8, "x", variant & 0xFF) : text("1x", variant);
}

std::optional<abi::Trait> differing_trait(uint32_t first, uint32_t second) {
    for (uint32_t trait = 0; trait < 4; ++trait) {
        const uint32_t a = bits(first, 4 * trait, 4), b = bits(second, 4 * trait, 4);
        if (a && b && a != b) return abi::Trait{trait};
    }
    return std::nullopt;
}

}  // namespace

void Inits::hear(const Processor& processor, Trap trap) {
    if (processor.thread == kMath && !has_started_) look_at_start(processor, trap);
    if (trap == Trap::kStartup || trap == Trap::kVectorCall) return;
    const Call call{Family{processor.arg(0)}, processor.arg(1), processor.site()};
    Thread& thread = threads_[processor.thread];
    const bool unpacks = processor.thread == kUnpack;
    if (trap == Trap::kOperation) {
        operate(call);
    } else if (trap == Trap::kInit) {
        thread.init = call;
        thread.is_known = true;
        thread.family.set(processor, call.family);
        if (unpacks && uninit_of(call.family)) rearranger_ = call;
    } else {
        if (unpacks) rearranger_.reset();
        if (thread.init && thread.init->family == call.family) thread.init = {Family::kNone, 0, call.site};
    }
}

// Older inits configure the hardware themselves, partly after their own work, and so stand for the start.
void Inits::look_at_start(const Processor& processor, Trap trap) {
    const bool is_vector_init =
        trap == Trap::kVectorCall && abi::VectorCall{processor.arg(0)} == abi::VectorCall::kInit;
    if (!early_init_ && (trap == Trap::kInit || is_vector_init)) early_init_ = processor.site();
    has_started_ = trap == Trap::kStartup || (trap == Trap::kUninit && Family{processor.arg(0)} == Family::kNone);
    if (trap != Trap::kStartup || !early_init_ || !judge_.applies(Check::ComputeInit, *early_init_)) return;
    if (!judge_.is_news(Check::ComputeInit, processor.site())) return;
    judge_.note({{processor.site(),
                  text(kCall, " must come before any init, since its register writes can race with theirs. It follows ",
                       kMentionedCall, ", called by ", kMention, "\nMove it above that"),
                  {*early_init_, *early_init_}},
                 Check::ComputeInit});
}

void Inits::forget(const Processor& processor) {
    threads_[processor.thread].is_known = false;
    threads_[processor.thread].family.set(processor, Family::kNone);
}

void Inits::operate(const Call& operation) {
    const Site site = operation.site;
    if (site.thread == kUnpack && rearranger_ && rearranger_->family != operation.family) {
        reject(site, text(kCall, " follows ", kMentionedCall, " without ", uninit_of(rearranger_->family)),
               rearranger_->site);
        return rearranger_.reset();
    }
    const Thread& thread = threads_[site.thread];
    if (!thread.is_known) return;
    if (!thread.init) {
        // The packer needs no init but the start, whose lack shows best at the kernel's first operation.
        if (site.thread != kPack) return reject(site, text(kCall, " needs its init, but the kernel has called none"));
        return void(unstarted_pack_ = site);
    }

    const Call& init = *thread.init;
    if (init.family == operation.family && (init.variant == operation.variant || !operation.variant)) return;
    if (init.family == Family::kUntilize && site.thread == kPack)
        return reject(site, text(kCall, " follows ", kMentionedCall, " without pack_untilize_uninit"), init.site);
    const char* difference = "";
    if (init.family == operation.family) {
        if (init.family == Family::kMatmul || init.family == Family::kTilize)
            return reject(site, text("the block is ", block_text(init.family, operation.variant),
                                     " tiles, but its init was for ", block_text(init.family, init.variant)));
        const auto trait = differing_trait(init.variant, operation.variant);
        if (!trait) return;
        constexpr const char* kDifferences[] = {", for another operation", ", for another broadcast",
                                                ", for another reuse of the tile registers", ", for another dimension"};
        difference = kDifferences[static_cast<size_t>(*trait)];
    }
    reject(site, text(kCall, " needs its own init, but the one in force is ", kMentionedCall, difference), init.site);
}

void Inits::check_started(const tensix::Origin& origin) {
    if (origin.site.thread == kPack && unstarted_pack_)
        reject(*std::exchange(unstarted_pack_, std::nullopt), kNotStarted);
}

void Inits::touch(const tensix::Origin& origin, const tensix::TileAccess& access, Content content) {
    if (!access.is_configured) reject(origin.site, kNotStarted);
    if (access.unit != tensix::TileAccess::kPacker) return;
    has_masked_reduction_ = access.is_masked && (has_masked_reduction_ || content == Content::kReduced);
    if (content == Content::kUnreduced ? access.is_masked : content == Content::kVectorResult && has_masked_reduction_)
        reject(origin.site,
               "the packer is set up for a reduction, and would zero most of this tile\nCall reduce_uninit first");
}

void Inits::reject(Site site, const std::string& reason, std::optional<Site> mention) {
    if (judge_.applies(Check::ComputeInit, site) && (!mention || judge_.applies(Check::ComputeInit, *mention)))
        judge_.fail(Check::ComputeInit, site, reason, mention);
}

}  // namespace xbench::checks
