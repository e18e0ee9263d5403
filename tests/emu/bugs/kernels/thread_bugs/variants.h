// A kernel's first arg picks a variant, and its second the bug or else the fix. `// BUG` comments name their variants.
#pragma once

enum Variant {
    value_on_unpack_alone,
    value_on_math_alone,
    address_not_on_pack,
    values_in_another_order,
    mail_to_the_wrong_thread,
    mail_for_two_of_three,
    a_word_too_many,
    more_words_than_fit,
    vector_after_the_pack,
    vector_before_the_wait,
    vector_past_the_wait,
    stall_for_the_wrong_unit,
    vector_on_two_threads,
    commit_with_no_stall,
    release_with_no_stall,
    post_before_the_pack_ends,
    read_pointer_on_pack,
    second_consumer,
    wait_after_the_output,
    pop_overtakes_own_push,
    accumulation_left_on,
    accumulation_on_a_fresh_page,
};

// The control page holds the number of tiles, and then a zero.
constexpr uint32_t kIn = 0, kControl = 1, kBetween = 2, kOut = 16;

inline bool is(Variant variant) { return get_arg_val<uint32_t>(0) == variant; }
inline bool is_wrong(Variant variant) { return is(variant) && get_arg_val<uint32_t>(1); }
inline bool is_fixed(Variant variant) { return is(variant) && !get_arg_val<uint32_t>(1); }
