// A reader that offers a shard again and again, or a writer that drains one. The args are how often, and its pages.
void kernel_main() {
    const uint32_t pages = get_arg_val<uint32_t>(1);
    for (uint32_t left = get_arg_val<uint32_t>(0); left > 0; --left) {
#ifdef COMPILE_FOR_NCRISC
        cb_reserve_back(0, pages);
        cb_push_back(0, pages);
#else
        cb_wait_front(16, pages);
        cb_pop_front(16, pages);
#endif
    }
}
