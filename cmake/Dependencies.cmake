# Finds a package or stops with the name of the Debian or Ubuntu package that has it.
macro(keenpoint_require name debian_package)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "Keenpoint needs ${name}. On Debian or Ubuntu: apt-get install ${debian_package}")
  endif()
endmacro()

# Says that an optional part is not built, which a strict build does not allow.
function(keenpoint_leave_out part reason)
  if(KEENPOINT_STRICT)
    message(FATAL_ERROR "Keenpoint: cannot build ${part}: ${reason}")
  endif()
  message(STATUS "Keenpoint: leaving out ${part}: ${reason}")
endfunction()
