# The installed tree. The program finds the rest relative to itself, so the folders' names are fixed and the tree may move.
set_target_properties(warpchalk PROPERTIES INSTALL_RPATH "$ORIGIN/../lib" INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(warpchalk_cudart warpchalk_launcher PROPERTIES INSTALL_RPATH "$ORIGIN/.." INSTALL_RPATH_USE_LINK_PATH ON)
# A program that CMake built finds it through the link in toolkit/lib64.
set_property(TARGET warpchalk_cudart APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../../..")
install(TARGETS warpchalk RUNTIME DESTINATION bin)
install(TARGETS warpchalk_cudart LIBRARY DESTINATION lib/warpchalk NAMELINK_SKIP)
install(TARGETS warpchalk_launcher RUNTIME DESTINATION lib/warpchalk)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpchalk/include ${PROJECT_BINARY_DIR}/lib/warpchalk/toolkit
    DESTINATION lib/warpchalk)
install(FILES ${PROJECT_BINARY_DIR}/bin/warpchalk-nvcc DESTINATION bin)

install(DIRECTORY ../scenarios/lessons DESTINATION share/warpchalk)
install(DIRECTORY ../scenarios/exercises DESTINATION share/warpchalk OPTIONAL)
set(WARPCHALK_PAGE ${PROJECT_BINARY_DIR}/share/warpchalk/page CACHE PATH "What tools/build-page made, if it was run")
install(DIRECTORY ${WARPCHALK_PAGE}/ DESTINATION share/warpchalk/page OPTIONAL)
install(DIRECTORY ../docs/ DESTINATION share/doc/warpchalk)

install(FILES completion/warpchalk.bash DESTINATION share/bash-completion/completions RENAME warpchalk)
install(FILES completion/warpchalk.zsh DESTINATION share/zsh/site-functions RENAME _warpchalk)
install(FILES completion/warpchalk.fish DESTINATION share/fish/vendor_completions.d)

if(WARPCHALK_GUI)
    foreach(font IBMPlexSans-Text IBMPlexSans-SemiBold SourceCodePro-Medium IBMPlexSans-TextItalic DejaVuSans)
        file(REAL_PATH ${WARPCHALK_FONT_DIR}/${font}.ttf font_file)
        install(FILES ${font_file} DESTINATION share/warpchalk/fonts RENAME ${font}.ttf)
    endforeach()
    install(FILES warpchalk.desktop DESTINATION share/applications)
    install(FILES warpchalk.svg DESTINATION share/icons/hicolor/scalable/apps)
    install(FILES warpchalk.xml DESTINATION share/mime/packages)
endif()
