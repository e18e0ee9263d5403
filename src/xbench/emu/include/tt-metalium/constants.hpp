// The sides of a tile and of its four faces, in values.
#pragma once

#include <cstdint>

namespace tt::constants {

constexpr uint32_t FACE_HEIGHT = 16, FACE_WIDTH = 16, FACE_HW = FACE_HEIGHT * FACE_WIDTH;
constexpr uint32_t TILE_HEIGHT = 2 * FACE_HEIGHT, TILE_WIDTH = 2 * FACE_WIDTH, TILE_HW = 4 * FACE_HW;

}  // namespace tt::constants
