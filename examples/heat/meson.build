# FC=fhoist meson setup build && meson compile -C build
project('heat', 'fortran', default_options: ['buildtype=release'])

executable('heat', 'src/stencil.f90', 'src/plates.f90', 'app/main.f90')
