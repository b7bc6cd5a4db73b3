! Complex numbers are loaded whole and shuffled, not gathered.
!@ avx2 llvm has shufflevector <\d+ x double>
!@ avx2 llvm lacks gather
!@ sve llvm has x double>
!@ data complex(8) :: z(n), w(n)
!@ run call work(z, w, n)
module kernel
contains
  subroutine work(z, w, n)
    complex(8) :: z(n), w(n)
    do i = 1, n
      z(i) = z(i)*conjg(w(i))
    end do
  end subroutine
end module
