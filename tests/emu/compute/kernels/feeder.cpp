// Pushes CBs whose tensors are in place already. The args are a count, and then that many pairs of CB and pages.
void kernel_main() {
    for (uint32_t i = 0; i < get_arg_val<uint32_t>(0); ++i) {
        cb_push_back(get_arg_val<uint32_t>(1 + 2 * i), get_arg_val<uint32_t>(2 + 2 * i));
    }
}
