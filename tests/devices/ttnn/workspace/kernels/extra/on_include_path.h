#pragma once

constexpr unsigned kFromIncludePath = 99;
