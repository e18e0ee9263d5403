#include "checks/vector_inits.h"

#include <bit>
#include <ranges>

#include "base/text.h"

namespace xbench::checks {
namespace {

using namespace tensix::vector;
using abi::Trap;
using abi::VectorCall;

// Every init clears this address mode, by which SFPI loads and stores.
constexpr uint32_t kStillMode = kFirstAddressMode + 7;

bool is_among(Pieces pieces, uint32_t piece) { return pieces >> piece & 1; }

// The value that a function counts on where its init says nothing.
std::optional<uint32_t> usual_value(uint32_t piece) {
    if (piece == kFirstConstant) return std::bit_cast<uint32_t>(-1.0f);
    if (piece == kStillMode || piece == kRowCounter || piece == kLaneSetup) return 0;
    return std::nullopt;
}

std::string name_of(uint32_t piece) {
    if (piece >= kFirstReplaySlot) return text("slot ", piece - kFirstReplaySlot, " of the replay buffer");
    if (piece >= kFirstAddressMode) return text("the address modifier ADDR_MOD_", piece - kFirstAddressMode);
    if (piece >= kFirstSequence) return text("sequence ", piece - kFirstSequence, " of SFPLOADMACRO");
    if (piece >= kFirstTemplate) return text("instruction ", piece - kFirstTemplate, " of SFPLOADMACRO");
    if (piece == kFirstConstant) return "the constant in LReg 11, which is usually -1";
    if (piece > kFirstConstant) return text("the programmable constant in LReg ", piece);
    if (piece == kMacroSwitches) return "the options of SFPLOADMACRO";
    if (piece == kRowCounter) return "the row counter of the tile registers";
    return piece == kLaneSetup ? "the lanes' configuration" : text("a table or constant in LReg ", piece);
}

// The wanted options that `given` has otherwise, with kAnyOption for the rest.
InitOptions differences(InitOptions wanted, const InitOptions& given) {
    for (size_t n = 0; n < wanted.size(); ++n)
        if (n >= given.size() || wanted[n] == given[n]) wanted[n] = abi::kAnyOption;
    return wanted;
}

bool agree(const InitOptions& wanted, const InitOptions& given) {
    for (size_t n = 0; n < std::min(wanted.size(), given.size()); ++n)
        if (wanted[n] != abi::kAnyOption && given[n] != abi::kAnyOption && wanted[n] != given[n]) return false;
    return true;
}

void add_call(Finding& finding, Site site) {
    finding.text += text(kMentionedCall, ", called by ", kMention);
    finding.mentions.insert(finding.mentions.end(), 2, site);
}

}  // namespace

void VectorInits::hear(const Processor& processor, Trap trap) {
    Thread& thread = threads_[processor.thread];
    if (trap == Trap::kVectorOption) return thread.options.push_back(processor.arg(0) | processor.arg(1) << 16);
    if (trap == Trap::kVectorCallEnd) return void(thread.ahead.emplace_back());
    thread.ahead.push_back(
        Call{VectorCall{processor.arg(0)}, processor.arg(1), std::exchange(thread.options, {}), processor.site()});
}

void VectorInits::pass(const tensix::Origin& origin, const Bracket& bracket) {
    Thread& thread = threads_[origin.site.thread];
    std::optional<Call> begun = std::move(thread.ahead.front());
    thread.ahead.pop_front();
    if (begun ? thread.depth++ : !thread.depth || --thread.depth) return;
    spoil_registers(thread);
    if (thread.call && thread.call->kind == VectorCall::kInit) learn(thread, bracket);
    thread.call = std::move(begun);
    thread.written = thread.read = 0;
}

std::optional<VectorInits::Setter>& VectorInits::setter(uint32_t thread, uint32_t piece) {
    return setters_[piece >= kFirstAddressMode ? thread : 0][piece];
}

VectorInits::Setter VectorInits::setter_at(Site site) const {
    const std::optional<Call>& call = threads_[site.thread].call;
    return call ? Setter{call->site, call->init, call->kind == VectorCall::kInit} : Setter{site};
}

void VectorInits::set(const tensix::Origin& origin, uint32_t piece, uint32_t value) {
    Thread& thread = threads_[origin.site.thread];
    setter(origin.site.thread, piece) = setter_at(origin.site);
    thread.values[piece] = value;
    if (!thread.call && is_among(kConstantPieces, piece)) own_constants_[piece - kFirstConstant] = {origin.site, value};
    thread.written |= piece_bit(piece);
    if (is_among(kSetThroughRegister, piece)) thread.written &= ~piece_bit(0);
}

void VectorInits::hold(const tensix::Origin& origin, uint32_t vectors) {
    Thread& thread = threads_[origin.site.thread];
    thread.vectors_held = std::max(thread.vectors_held, vectors);
    thread.holder = origin.site;
}

// The emulator keeps SFPI's values apart. A card's compiler puts them in the lowest LRegs that the code does not name.
void VectorInits::spoil_registers(Thread& thread) {
    for (uint32_t piece = std::exchange(thread.vectors_held, 0); piece--;) {
        if (!is_among(thread.written | thread.read, piece))
            setter(0, piece).emplace(setter_at(thread.holder)).spoils = true;
    }
}

void VectorInits::learn(Thread& thread, const Bracket& bracket) {
    Call& call = *thread.call;
    std::ranges::copy(bracket.registers, thread.values.begin());
    std::erase_if(thread.effects, [&](const Effect& it) { return it.init == call.init && it.options == call.options; });
    thread.effects.push_back({call.init, std::move(call.options), call.site, thread.written, thread.values});
}

InitSettings VectorInits::of_last_init(uint32_t thread) const {
    InitSettings settings;
    const std::vector<Effect>& effects = threads_[thread].effects;
    for (uint32_t piece = 0; piece < kPieces && !effects.empty(); ++piece)
        if (is_among(effects.back().pieces, piece)) settings.emplace_back(piece, effects.back().values[piece]);
    return settings;
}

// Null if it cannot be known.
const VectorInits::Effect* VectorInits::own_effect(Thread& thread) {
    const Call& call = *thread.call;
    const Effect* in_other_mode = nullptr;
    for (const Effect& effect : thread.effects | std::views::reverse) {
        if (effect.init != call.init) continue;
        if (agree(call.options, effect.options)) return &effect;
        if (!in_other_mode) in_other_mode = &effect;
    }
    // The options that only the init has are the kernel's to choose.
    InitOptions options = call.options;
    for (size_t n = 0; in_other_mode && n < std::min(options.size(), in_other_mode->options.size()); ++n)
        if (options[n] == abi::kAnyOption) options[n] = in_other_mode->options[n];
    for (const Effect& effect : thread.probed)
        if (effect.init == call.init && effect.options == options) return &effect;

    if (!judge_.applies(Check::ComputeInit, call.site)) return settled_.insert(call.site), nullptr;
    const std::optional<InitSettings> settings = probe_.settings(call.site, call.init, options);
    if (!settings) {
        judge_.note(Check::ComputeInit, call.site,
                    text(kCall, " runs without ", probe_.name(call.init, {}),
                         ". That init cannot be run alone, so whether it is needed here is not checked\nCall it first, "
                         "to be safe"));
        return settled_.insert(call.site), nullptr;
    }
    Effect& effect = thread.probed.emplace_back(call.init, std::move(options));
    for (const auto& [piece, value] : *settings) effect.pieces |= piece_bit(piece), effect.values.at(piece) = value;
    return &effect;
}

void VectorInits::read(const tensix::Origin& origin, const Reading& reading, abi::Family family) {
    Thread& thread = threads_[origin.site.thread];
    thread.read |= piece_bit(reading.piece);
    if (!judge_.is_on(Check::ComputeInit)) return;
    if (thread.call && thread.call->kind == VectorCall::kFunction && thread.call->init)
        read_in_function(thread,
                         {reading.piece == kMinusOne ? uint32_t{kFirstConstant} : reading.piece, reading.value});
    else
        read_elsewhere(origin.site, reading, family);
}

void VectorInits::read_in_function(Thread& thread, const Reading& reading) {
    const Call& call = *thread.call;
    const uint32_t piece = reading.piece;
    const std::optional<Setter>& last = setter(call.site.thread, piece);
    // Functions that share an init may pass state on to each other.
    if (is_among(thread.written, piece) || (last && last->init == call.init && !last->is_init)) return;
    // No init would set these otherwise, so that need not be found out.
    const std::optional<uint32_t> usual = usual_value(piece);
    if (piece != kLaneSetup && reading.value == usual) {
        if (piece == kStillMode && !last) note_unset(call, piece);
        return;
    }
    if (settled_.contains(call.site)) return;

    const Effect* own = own_effect(thread);
    if (!own) return;
    const bool is_own = is_among(own->pieces, piece);
    if (!is_own && !usual) return read_elsewhere(call.site, reading, abi::Family::kNone);
    // A register that the init only clears is no table. It holds a running result, which any function may hand on.
    if (is_among(kRegisterPieces, piece) && !own->values[piece] && last && !last->is_init && !last->spoils) return;
    const bool is_lost = last ? last->spoils : is_among(kConstantPieces | kRegisterPieces, piece) && !usual;
    if (is_lost || reading.value != (is_own ? own->values[piece] : *usual)) return blame_init(thread, *own, piece);
    if (!last && !usual) note_unset(call, piece);
}

// It has the right value only because the emulator starts afresh.
void VectorInits::note_unset(const Call& call, uint32_t piece) {
    if (!judge_.is_news(Check::ComputeInit, call.site)) return;
    judge_.note({{call.site, text(kCall, " reads ", name_of(piece), ", which nothing has set. On a card it is as the ",
                                  "last kernel left it\nCall ", probe_.name(call.init, {}), " first")},
                 Check::ComputeInit});
}

// No init is known here, so only what is wrong for any code is a fault.
void VectorInits::read_elsewhere(Site site, const Reading& reading, abi::Family family) {
    const uint32_t piece = reading.piece == kMinusOne ? uint32_t{kFirstConstant} : reading.piece;
    const std::optional<Setter>& last = setter(site.thread, piece);
    if (!last) {
        if (is_among(kConstantPieces, piece) && !usual_value(piece))
            reject({site, text(kCall, " reads ", name_of(piece), ", which nothing has set\nCall its init first")});
    } else if (reading.piece == kMinusOne && reading.value != usual_value(piece)) {
        reject({site,
                text("SFPI takes LReg 11 for the constant -1, but it was set to ", std::bit_cast<float>(reading.value),
                     " by ", kMention, "\nPut -1 back after that, or use one of vConstFloatPrgm0 to 2 there"),
                {last->site}});
    } else if (is_among(kConstantPieces, reading.piece)) {
        read_own_constant(site, reading, *last);
    } else if (reading.by_loop && last->init && family != abi::Family::kNone) {
        Finding finding{site, text(kCall, " replays ", name_of(piece), ", which was overwritten after its init in ")};
        add_call(finding, last->site);
        finding.text += "\nCall its init again after that";
        reject(std::move(finding));
    }
}

// Such code may want what an init of the API has set. It does not, if the kernel's own value has yet to be used, or if
// this very instruction has used it.
void VectorInits::read_own_constant(Site site, const Reading& reading, const Setter& last) {
    std::optional<OwnConstant>& own = own_constants_[reading.piece - kFirstConstant];
    if (!own) return;
    if (own->value == reading.value) return void(own->first_reader = own->first_reader.value_or(site));
    if (!last.init || own->first_reader.value_or(site) != site || settled_.contains(site)) return;
    if (!probe_.is_by_hand(site) || !probe_.is_by_hand(own->site)) return void(settled_.insert(site));
    Finding finding{
        site,
        text("reads ", name_of(reading.piece), ", which was set by ", kMention, " and then overwritten in "),
        {own->site}};
    add_call(finding, last.site);
    finding.text += "\nSet the constant again after that";
    reject(std::move(finding));
}

void VectorInits::blame_init(const Thread& thread, const Effect& own, uint32_t piece) {
    const Call& call = *thread.call;
    const Effect* got = thread.effects.empty() ? nullptr : &thread.effects.back();
    const std::optional<Setter>& last = setter(call.site.thread, piece);
    const bool in_other_mode = got && got != &own && got->init == call.init;
    const std::string init = probe_.name(call.init, {});

    Finding finding{call.site, text(kCall)};
    if (got == &own) {
        finding.text += " got its init from ";
    } else {
        finding.text +=
            " needs " + (in_other_mode ? probe_.name(call.init, differences(call.options, got->options)) : init);
        finding.text += got ? ", but the init that it got is " : ", but its thread has called no vector init";
    }
    if (got) add_call(finding, *got->site);
    if (in_other_mode) finding.text += ", in another mode";

    finding.text += ". It reads " + name_of(piece);
    if (!last) {
        finding.text += piece == kRowCounter ? ", which earlier code has left past row 0" : ", which nothing has set";
    } else if (got && last->site == got->site) {
        finding.text += ", which that init sets otherwise";
    } else {
        finding.text += last->spoils ? ", which on a card is overwritten by the SFPI " : ", which was last set ";
        // What the kernel's own vector code calls has no name worth giving.
        if (last->init || piece >= kFirstAddressMode) {
            finding.text += "in ";
            add_call(finding, last->site);
        } else {
            finding.text += text(last->spoils ? "of " : "by ", kMention);
            finding.mentions.push_back(last->site);
        }
    }
    finding.text += in_other_mode ? "\nGive the init and the function the same template arguments"
                    : own.site    ? text("\nCall ", init, " again before it")
                                  : text("\nCall ", init, " before it");
    reject(std::move(finding));
}

void VectorInits::reject(Finding finding) {
    if (!settled_.insert(finding.site).second) return;
    const auto applies = [&](Site site) { return judge_.applies(Check::ComputeInit, site); };
    if (applies(finding.site) && std::ranges::all_of(finding.mentions, applies))
        judge_.fail({std::move(finding), Check::ComputeInit});
}

}  // namespace xbench::checks
