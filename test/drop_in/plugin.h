// A member for Eigen's classes, as a user's plugin adds one. It needs one of the user's macros.
static constexpr int kFromPlugin = small;
