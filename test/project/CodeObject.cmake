# Builds SOURCE for the AMD GPU ARCH, whose warps have LANES lanes, and reads the code of its kernels.
#
# Scalar registers that are kept in the lanes of a vector register touch no memory, and do not count as spills. Nor do
# the stores to the stack through which a failed assertion passes its values: a kernel never loads those.
cmake_minimum_required(VERSION 3.24)

set(must_load_wide assignElementwise reduceRows reduceColumns reduceTiles scanTiles permuteBoxes)

string(MD5 name "${COMPILE}${ARCH}")
set(file "${CMAKE_CURRENT_BINARY_DIR}/${ARCH}_${name}.s")
execute_process(COMMAND ${COMPILE} -O3 --offload-arch=${ARCH} --cuda-device-only -S -Wno-unused-command-line-argument
  -o "${file}" "${SOURCE}" COMMAND_ERROR_IS_FATAL ANY)

set(wide_load "(global|flat)_load_(dwordx4|b128)")
set(stack_load "(scratch|buffer)_load_")
set(patterns "^_Z[^ :]*:|${wide_load}|${stack_load}|\\.amdhsa_kernel |\\.amdhsa_group_segment_fixed_size")
file(STRINGS "${file}" lines REGEX "${patterns}")
set(seen "")
foreach(line IN LISTS lines)
  if(line MATCHES "^_Z")
    set(loads_wide FALSE)
    set(loads_stack FALSE)
  elseif(line MATCHES "${wide_load}")
    set(loads_wide TRUE)
  elseif(line MATCHES "${stack_load}")
    set(loads_stack TRUE)
  elseif(line MATCHES "\\.amdhsa_kernel (.*)")  # it follows the kernel's code
    set(kernel "${CMAKE_MATCH_1}")
    if(loads_stack AND NOT kernel MATCHES findNonFinite)  # which runs only when a NaN is looked for
      message(SEND_ERROR "this kernel keeps values on its stack: ${kernel}")
    endif()
    foreach(family IN LISTS must_load_wide)
      if(kernel MATCHES "[0-9]${family}")
        list(APPEND seen ${family})
        if(NOT loads_wide)
          message(SEND_ERROR "this kernel has no wide load: ${kernel}")
        endif()
      endif()
    endforeach()
  elseif(kernel MATCHES "asserting|assignElementwise" AND line MATCHES "group_segment_fixed_size [1-9]")
    message(SEND_ERROR "this kernel was given shared memory that it does not declare: ${kernel}")
  endif()
endforeach()
foreach(family IN LISTS must_load_wide)
  if(NOT family IN_LIST seen)
    message(SEND_ERROR "there is no kernel named ${family}")
  endif()
endforeach()

file(STRINGS "${file}" spills REGEX "\\.vgpr_spill_count: +[1-9]")
if(spills)
  message(SEND_ERROR "kernels spill registers: ${spills}")
endif()

file(STRINGS "${file}" widths REGEX "\\.wavefront_size:")
list(REMOVE_DUPLICATES widths)
if(NOT widths MATCHES "^ *\\.wavefront_size: ${LANES}$")
  message(SEND_ERROR "the warps should have ${LANES} lanes: ${widths}")
endif()

# The runtime ends the process if the host names a variable that the code object does not export.
file(STRINGS "${file}" sink REGEX "\\.globl.*assert_sink")
if(NOT sink)
  message(SEND_ERROR "the pointer to the mailbox is not exported")
endif()
