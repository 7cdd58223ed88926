// Each public header lies between this file and epilogue.hpp, and is left out unless INGOT_CXX17 is
// defined. In between, other libraries' macros that have ordinary names are hidden.

#if __cplusplus >= 201703L
#define INGOT_CXX17 1
#elif !defined(INGOT_CXX17_DEMANDED)
#define INGOT_CXX17_DEMANDED 1
#error "Ingot needs C++17: compile with -std=c++17 or later"
#endif

// X11
#pragma push_macro("Always")
#undef Always
#pragma push_macro("Bool")
#undef Bool
#pragma push_macro("Complex")
#undef Complex
#pragma push_macro("Data")
#undef Data
#pragma push_macro("False")
#undef False
#pragma push_macro("None")
#undef None
#pragma push_macro("Select")
#undef Select
#pragma push_macro("Status")
#undef Status
#pragma push_macro("Success")
#undef Success
#pragma push_macro("True")
#undef True
#pragma push_macro("Window")
#undef Window
#pragma push_macro("index")
#undef index

// Windows
#pragma push_macro("ERROR")
#undef ERROR
#pragma push_macro("IN")
#undef IN
#pragma push_macro("OPTIONAL")
#undef OPTIONAL
#pragma push_macro("OUT")
#undef OUT
#pragma push_macro("far")
#undef far
#pragma push_macro("interface")
#undef interface
#pragma push_macro("near")
#undef near
#pragma push_macro("small")
#undef small

// Arduino, and vendors' headers
#pragma push_macro("B0")
#undef B0
#pragma push_macro("B1")
#undef B1
#pragma push_macro("DEFAULT")
#undef DEFAULT
#pragma push_macro("F")
#undef F
#pragma push_macro("INPUT")
#undef INPUT
#pragma push_macro("NONE")
#undef NONE
#pragma push_macro("OUTPUT")
#undef OUTPUT
#pragma push_macro("PI")
#undef PI
#pragma push_macro("abs")
#undef abs
#pragma push_macro("bit")
#undef bit
#pragma push_macro("constrain")
#undef constrain
#pragma push_macro("degrees")
#undef degrees
#pragma push_macro("radians")
#undef radians
#pragma push_macro("round")
#undef round
#pragma push_macro("sq")
#undef sq
#pragma push_macro("word")
#undef word

// Many headers
#pragma push_macro("I")
#undef I
#pragma push_macro("MAX")
#undef MAX
#pragma push_macro("MIN")
#undef MIN
#pragma push_macro("max")
#undef max
#pragma push_macro("min")
#undef min

// curses
#pragma push_macro("border")
#undef border
#pragma push_macro("box")
#undef box
#pragma push_macro("clear")
#undef clear
#pragma push_macro("erase")
#undef erase
#pragma push_macro("move")
#undef move

#if defined(INGOT_CXX17)
#include "ingot/detail/config/build.hpp"
#endif
