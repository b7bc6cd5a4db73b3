! OMP_LIB, through the C entry points that libgomp and libomp share.
module omp_lib
  intrinsic :: openmp_version
  interface
    integer(4) function omp_get_thread_num() bind(c)
    end function
    integer(4) function omp_get_num_threads() bind(c)
    end function
    integer(4) function omp_get_max_threads() bind(c)
    end function
    integer(4) function omp_get_num_procs() bind(c)
    end function
    integer(4) function omp_get_thread_limit() bind(c)
    end function
    integer(4) function omp_get_level() bind(c)
    end function
    integer(4) function omp_get_active_level() bind(c)
    end function
    integer(4) function omp_get_max_active_levels() bind(c)
    end function
    logical(4) function omp_in_parallel() bind(c)
    end function
    logical(4) function omp_get_dynamic() bind(c)
    end function
    logical(4) function omp_get_nested() bind(c)
    end function
    real(8) function omp_get_wtime() bind(c)
    end function
    real(8) function omp_get_wtick() bind(c)
    end function
    subroutine omp_set_num_threads(num_threads) bind(c)
      integer(4), value :: num_threads
    end subroutine
    subroutine omp_set_max_active_levels(max_levels) bind(c)
      integer(4), value :: max_levels
    end subroutine
    subroutine omp_set_dynamic(dynamic_threads) bind(c)
      logical(4), value :: dynamic_threads
    end subroutine
    subroutine omp_set_nested(nested) bind(c)
      logical(4), value :: nested
    end subroutine
  end interface
end module
