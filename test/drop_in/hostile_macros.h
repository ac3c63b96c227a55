// Names that well-known headers define as macros, and that stock Eigen's Tensor module gets by without.
#pragma once

// NOLINTBEGIN
#define min(a, b) )
#define max(a, b) )
#define isnan(x) )
#define isinf(x) )
#define isfinite(x) )
#define B0 )
#define I )

// windows.h
#define small )
#define near )
#define far )
#define interface )
#define ERROR )

// X11
#define None )
#define Bool )
#define Status )
#define True )
#define False )

// Qt
#define signals )
#define slots )
#define emit )

// Apple's AssertMacros.h
#define verify(x) )
#define require(x, label) )
// NOLINTEND
