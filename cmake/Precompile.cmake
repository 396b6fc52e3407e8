# Reading the standard headers takes about two seconds for each file, which is a third of the build.
function(keenpoint_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory> <optional> <ranges> <span>
    <sstream> <string> <variant> <vector> ${ARGN})
endfunction()
