// Stands for a kernel's own file while headers are precompiled. That one follows, with the values.
#pragma once

#include <cstdint>

#define XBENCH_TABLES(side)                                                                                     \
    extern const uint8_t side##_src_format[XBENCH_CBS], side##_dst_format[XBENCH_CBS],                          \
        side##_tile_num_faces[XBENCH_CBS], side##_partial_face[XBENCH_CBS], side##_tile_face_r_dim[XBENCH_CBS], \
        side##_narrow_tile[XBENCH_CBS], side##_tile_r_dim[XBENCH_CBS], side##_tile_c_dim[XBENCH_CBS],           \
        side##_num_faces_r_dim[XBENCH_CBS], side##_num_faces_c_dim[XBENCH_CBS];                                 \
    extern const uint16_t side##_tile_size[XBENCH_CBS];
XBENCH_TABLES(unpack)
XBENCH_TABLES(pack)
#undef XBENCH_TABLES
