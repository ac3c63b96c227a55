// Sets aside the macros by which other headers take names that ours use: those of windows.h, X11, Qt, Apple's
// AssertMacros.h and Eigen's tests. RestoreMacros.h brings them back. Both are included many times.
#pragma push_macro("min")
#undef min
#pragma push_macro("max")
#undef max
#pragma push_macro("isnan")
#undef isnan
#pragma push_macro("isinf")
#undef isinf
#pragma push_macro("isfinite")
#undef isfinite
#pragma push_macro("small")
#undef small
#pragma push_macro("None")
#undef None
#pragma push_macro("Bool")
#undef Bool
#pragma push_macro("Complex")
#undef Complex
#pragma push_macro("slots")
#undef slots
#pragma push_macro("emit")
#undef emit
#pragma push_macro("require")
#undef require
