function(keenpoint_add_example name expected_output)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE keenpoint::keenpoint)
  add_test(NAME Example.${name} COMMAND example_${name} ${ARGN})
  set_tests_properties(Example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected_output}")
endfunction()

keenpoint_add_example(first_corners "^16 18\n47 18\n18 47\n47 47\n$")
keenpoint_add_example(frame_loop "frame 2: 4 corners, the best at 141 139\n$")
keenpoint_add_example(mixed_batch "^8 points\n8 points\n8 points\n$")
keenpoint_add_example(top_up_tracks "^frame 0: 0 kept, 150 new\n(frame [0-9]+: 142 kept, 8 new\n)+$")

# It needs trained weights, which the project does not carry.
if(DEFINED ENV{KEENPOINT_TEST_DATA})
  keenpoint_add_example(learned_points "^(39|40) (19|20)\n256 descriptor values\n$"
    "$ENV{KEENPOINT_TEST_DATA}/superpoint/superpoint_test_mit.safetensors")
else()
  add_executable(example_learned_points learned_points.cpp)
  target_link_libraries(example_learned_points PRIVATE keenpoint::keenpoint)
endif()
