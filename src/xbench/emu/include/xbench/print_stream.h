// `DPRINT << value`, for the versions that have it. dprint.py turns a statement's values into text.
#pragma once

namespace xbench {

// Text that starts with an escape is a manipulator. Those for width and precision take the next value.
struct Stream {
    XBENCH_API Stream() {}
    XBENCH_API ~Stream() { trap<Trap::kPrint>("\033<<"); }

    template <typename T>
    XBENCH_API const Stream& operator<<(T value) const {
        print_value(value);
        return *this;
    }
    XBENCH_API const Stream& operator<<(bool value) const { return *this << int{value}; }
    XBENCH_API const Stream& operator<<(BF16 value) const { return *this << bf16_t(value.val); }
    XBENCH_API const Stream& operator<<(F32 value) const { return *this << value.val; }
    XBENCH_API const Stream& operator<<(U32 value) const { return *this << value.val; }
    XBENCH_API const Stream& operator<<(ENDL) const { return *this << '\n'; }
    XBENCH_API const Stream& operator<<(HEX) const { return *this << "\033x"; }
    XBENCH_API const Stream& operator<<(OCT) const { return *this << "\033o"; }
    XBENCH_API const Stream& operator<<(DEC) const { return *this << "\033d"; }
    XBENCH_API const Stream& operator<<(FIXED) const { return *this << "\033f"; }
    XBENCH_API const Stream& operator<<(DEFAULTFLOAT) const { return *this << "\033g"; }
    XBENCH_API const Stream& operator<<(SETW width) const { return *this << "\033w" << int{width.w}; }
    XBENCH_API const Stream& operator<<(SETPRECISION digits) const { return *this << "\033p" << int{digits.p}; }
};

struct Aside {
    XBENCH_API Aside() {}
    XBENCH_API ~Aside() { step_back(); }
};

}  // namespace xbench

#undef DPRINT
#define DPRINT \
    if (const ::xbench::Aside xbench_aside; ::xbench::step_aside()) ::xbench::Stream()
