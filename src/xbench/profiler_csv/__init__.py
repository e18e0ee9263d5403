"""tt-metal's ops_perf_results*.csv, as a round and from one."""
