! A particle in two dimensions, by split steps: a phase in space, a phase in momentum, and transforms between them.
module quantum
  implicit none
  integer, parameter :: dp = kind(1d0)
  real(dp), parameter :: pi = 4*atan(1.0_dp)
  complex(dp), allocatable :: roots(:)
  integer, allocatable :: reversed(:)
contains
  subroutine prepare(n)
    integer, intent(in) :: n
    integer :: i, bit
    allocate (roots(0:n/2 - 1), reversed(0:n - 1))
    roots = [(exp(cmplx(0, -2*pi*i/n, dp)), i = 0, n/2 - 1)]
    reversed = 0
    do i = 0, n - 1
      do bit = 0, trailz(n) - 1
        reversed(i) = 2*reversed(i) + ibits(i, bit, 1)
      end do
    end do
  end subroutine

  subroutine transform(line)
    complex(dp), intent(inout) :: line(0:)
    complex(dp) :: work(0:size(line) - 1), turned
    integer :: n, half, first, k
    n = size(line)
    work(reversed) = line
    half = 1
    do while (half < n)
      do first = 0, n - 1, 2*half
        do k = 0, half - 1
          turned = roots(k*(n/(2*half)))*work(first + half + k)
          work(first + half + k) = work(first + k) - turned
          work(first + k) = work(first + k) + turned
        end do
      end do
      half = 2*half
    end do
    line = work
  end subroutine

  ! Done twice, it gives the field back.
  subroutine change_basis(psi)
    complex(dp), intent(inout) :: psi(:,:)
    integer :: i
    do i = 1, size(psi, 2)
      call transform(psi(:,i))
    end do
    do i = 1, size(psi, 1)
      call transform(psi(i,:))
    end do
    psi = conjg(psi)*(1.0_dp/size(psi, 1))
  end subroutine

  subroutine step(psi, potential, drift, repulsion, dt)
    complex(dp), intent(inout) :: psi(:,:)
    real(dp), intent(in) :: potential(:,:), repulsion, dt
    complex(dp), intent(in) :: drift(:,:)
    psi = psi*exp(cmplx(0, -dt*(potential + repulsion*(psi%re**2 + psi%im**2)), dp))
    call change_basis(psi)
    psi = psi*drift
    call change_basis(psi)
  end subroutine
end module
