// The part of musl's <stdint.h> that depends on the target, with the types of Tenstorrent's compiler.
typedef int int_fast16_t;
typedef int int_fast32_t;
typedef unsigned uint_fast16_t;
typedef unsigned uint_fast32_t;

#define INT_FAST16_MIN (-1 - __INT_MAX__)
#define INT_FAST32_MIN INT_FAST16_MIN
#define INTPTR_MIN INT_FAST16_MIN
#define PTRDIFF_MIN INT_FAST16_MIN
#define INT_FAST16_MAX __INT_MAX__
#define INT_FAST32_MAX __INT_MAX__
#define INTPTR_MAX __INT_MAX__
#define PTRDIFF_MAX __INT_MAX__
#define UINT_FAST16_MAX __SIZE_MAX__
#define UINT_FAST32_MAX __SIZE_MAX__
#define UINTPTR_MAX __SIZE_MAX__
#define SIZE_MAX __SIZE_MAX__
