foreach(folder support expr io space device runtime estimate search measure worker sweep cli)
  add_subdirectory(${folder})
endforeach()
