"""What to do about each check's finding, where the finding does not give a cure for its own case."""

from xbench.findings import CURE

CURES = {
    "deadlock": "Start at the first wait above, and find the push, pop or signal that should end it. "
    "Both sides must count the same pages or signals, on every path",
    "read_barrier": "Call noc_async_read_barrier() before the bytes are used",
    "write_source": "Call noc_async_writes_flushed() or noc_async_write_barrier() before the source is changed",
    "race": "Order the two accesses by a barrier, a semaphore or a CB, or give each bytes of its own",
    "lost_signal": "Reset a flag before the signal that lets the other side set it",
    "passed_value": "Use noc_semaphore_wait_min() on a count that only grows",
    "unwritten": "Fill those bytes first, with zeros if they are padding, or keep them out of the result",
    "left_state": "Put it back as it was before the kernel ends",
    "l1_cache": "Call invalidate_l1_cache() in the loop",
    "in_flight": "Call the request's barrier before the kernel ends",
    "own_noc": "Leave out the call's noc argument, or give both data-movement kernels the dynamic noc_mode",
    "inline_write": "Write the whole word from L1, with noc_async_write()",
    "empty_transfer": "Skip the call when its size is 0",
    "loopback_alone": "Use noc_async_write()",
    "congruence": "Start both ends at aligned addresses, or move a larger aligned range and take the bytes from it",
    "alignment": "Align the address to the size of the access, or use a narrower type",
    "l1_bounds": "Take L1 addresses from get_write_ptr(), get_read_ptr(), get_semaphore() or a tensor, "
    "and check the offset that is added",
    "tensor_bounds": "Check the page number, the offset and the size against the tensor, "
    "and that the kernel got this tensor's address and accessor args",
    "grid_bounds": "Give the kernel NoC coordinates, which worker_core_from_logical_core() makes from logical ones",
    "packet_size": "Use the call without one_packet, which splits the transfer",
    "stack": "Keep large arrays in a CB",
    "arg_index": "Give the kernel that arg on this core, or correct the index",
    "semaphore_id": "Declare the semaphore on that core, or correct its id",
    "cb_index": "Declare the CB on this core, or correct its index",
    "cb_capacity": "Give the CB more pages, or ask for fewer at a time",
    "cb_wrap": "Make the CB a multiple of the pages that each call takes",
    "cb_pop": "Pop only pages that cb_wait_front() has covered",
    "cb_owner": "Give each processor a CB of its own",
    "cb_bounds": "Take the size from the CB's pages, and split a transfer where the CB wraps",
    "num_dests": "Give the number of cores that the multicast reaches, and skip a multicast that reaches none",
    "multicast_corners": "Swap the start and the end corner",
    "linked_chain": "Send a chain to one rectangle, and leave its last multicast not linked",
    "mailbox": "Have one mailbox_read() for each mailbox_write(), and call read_tile_value() and get_tile_address() "
    "on all three threads",
    "card_compiler": "Mend those lines, as a card's compiler is GCC with -Wall -Werror",
    "program_size": "Unroll or inline less, lower the kernel's opt_level, or move long tables of args into a tensor",
    "assert": "Check the args and the values that the condition reads",
    "compute_init": "Call compute_kernel_hw_startup() once at the start, and before each operation its own init, "
    "with the same CBs and sizes",
    "compute_registers": "Compute between tile_regs_acquire() and tile_regs_commit(), pack between tile_regs_wait() "
    "and tile_regs_release(), and use only the registers that there are",
    "compute_tiles": "Wait for or reserve every page that the call uses, in a CB of whole tiles. "
    "Indices count from the last pop or push",
}


def ending(cure: str, check: str | None) -> str:
    """A finding's last line. `cure` is its own, or empty."""
    cure = cure or (f"{CURES[check]}." if check in CURES else "")
    return (f"\n  {CURE}{cure}" if cure else "") + (f" [check: {check}]" if check else "")
