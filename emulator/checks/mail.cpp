#include "checks/mail.h"

#include <algorithm>

#include "base/text.h"
#include "checks/lagging.h"

namespace xbench::checks {
namespace {

constexpr uint32_t kParties = 4;
constexpr size_t kLinesShown = 6;

constexpr char kAllThreads[] =
    "All three threads must make the same calls of read_tile_value and get_tile_address, in the same order, so keep "
    "them out of UNPACK(), MATH() and PACK()";

uint32_t party_of(const Processor& processor) { return processor.computes() ? 1 + processor.thread : 0; }

// What one line of source has done to a mailbox.
struct Tally {
    Site site;
    uint64_t writes = 0, reads = 0;
};

}  // namespace

const char* mail_party_name(uint32_t number) {
    constexpr const char* kNames[] = {"brisc", "the unpack thread", "the math thread", "the pack thread"};
    return kNames[number];
}

void Mail::hear(const Processor& processor) {
    calls_[processor.thread] = {{processor.arg(0), processor.arg(1)}, processor.thread == kUnpack ? 2u : 1u};
}

void Mail::pass(const Processor& processor, uint32_t mailbox, bool sends) {
    Letter own{processor.site(), std::nullopt};
    if (Call& call = calls_[processor.thread]; processor.computes() && call.words_left) {
        --call.words_left;
        own.subject = call.subject;
    }
    Box& box = boxes_[mailbox];
    ++(sends ? box.writes : box.reads)[own.site];
    if (sends) return box.letters.push_back(own);
    check_match(box.letters.front(), own);
    box.letters.pop_front();
}

// Only the unpack thread uses a call's args, and each thread may have a line of its own. So both must differ.
void Mail::check_match(const Letter& letter, const Letter& read) {
    if (!read.subject || letter.subject == read.subject || !judge_.applies(Check::Mailbox, read.site) ||
        !judge_.applies(Check::Mailbox, letter.site) || judge_.line_of(letter.site) == judge_.line_of(read.site))
        return;
    judge_.fail(Check::Mailbox, read.site,
                text(kCall, " takes the word that was mailed for another call, by ", kMention, "\n", kAllThreads),
                letter.site);
}

void Mail::end(const Processor& processor) {
    if (processor.kind == abi::Processor::kNcrisc) return;
    ended_ |= 1 << party_of(processor);
    for (const auto& [mailbox, box] : boxes_)
        if (has_ended(mailbox / kParties)) check_empty(mailbox);
}

void Mail::explain_deadlock() {
    for (const auto& [mailbox, box] : boxes_) check_empty(mailbox);
    for (uint32_t receiver = 0; receiver < kParties; ++receiver) {
        const Processor* processor = party(receiver);
        if (!processor || !processor->waits_for(Wait::kCompute) || !processor->now.wait_detail) continue;
        const uint32_t sender = bits(processor->now.wait_detail, 12, 2), mailbox = kParties * sender + receiver;
        // A compute thread that has come to its end stays there until its queue is empty.
        if (party(sender) && !party(sender)->next().is(abi::Trap::kExit)) {
            if (sender == 1 + kUnpack && core_.coprocessor && core_.coprocessor->stuck(kUnpack))
                judge_.hint(Check::Mailbox, processor->site(), [] {
                    return text("waits for a word that the unpack thread has gone on without sending\n", kAllThreads);
                });
            continue;
        }
        ++boxes_[mailbox].reads[processor->site()];
        reject_counts(mailbox, processor->site(),
                      text("waits for a word in its mailbox from ", mail_party_name(sender), ", which has ",
                           party(sender) ? "ended" : "no kernel on this core"));
    }
}

const Processor* Mail::party(uint32_t number) const {
    if (number) return core_.threads[number - 1];
    const auto brisc = std::ranges::find(core_.processors, abi::Processor::kBrisc, &Processor::kind);
    return brisc == core_.processors.end() ? nullptr : *brisc;
}

void Mail::check_empty(uint32_t mailbox) {
    const std::deque<Letter>& letters = boxes_[mailbox].letters;
    if (letters.empty() || !has_ended(mailbox % kParties)) return;
    reject_counts(
        mailbox, letters.front().site,
        text("leaves ", count(letters.size(), "word"), " in the mailbox of ", mail_party_name(mailbox % kParties),
             ", where the next kernel would find ", letters.size() == 1 ? "it" : "them"));
}

// One word too many shifts all that follow, so the cause is any line whose writes and reads do not cancel out.
void Mail::reject_counts(uint32_t mailbox, Site site, const std::string& deed) {
    if (!judge_.applies(Check::Mailbox, site)) return;
    const Box& box = boxes_[mailbox];
    std::map<std::string, Tally> lines;
    const auto tally_of = [&](Site at) -> Tally& { return lines.try_emplace(judge_.line_of(at), at).first->second; };
    for (const auto& [at, words] : box.writes) tally_of(at).writes += words;
    for (const auto& [at, words] : box.reads) tally_of(at).reads += words;

    Finding finding{site, deed};
    for (const auto& [line, tally] : lines) {
        if (tally.writes == tally.reads) continue;
        if (!judge_.applies(Check::Mailbox, tally.site)) return;
        if (finding.mentions.size() == kLinesShown) break;
        finding.text += text(finding.mentions.empty() ? ". That mailbox has " : "; ", count(tally.writes, "write"),
                             " and ", count(tally.reads, "read"), " on the line of ", kMention);
        finding.mentions.push_back(tally.site);
    }
    finding.text += "\nEach mailbox_write needs one mailbox_read";
    if (mailbox / kParties == 1 + kUnpack) finding.text += text(". ", kAllThreads);
    judge_.fail({std::move(finding), Check::Mailbox});
}

}  // namespace xbench::checks
