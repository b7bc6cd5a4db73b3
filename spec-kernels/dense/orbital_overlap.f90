! Overlaps of two sets of complex wave functions, with DOT_PRODUCT.
!@ family dense
!@ sizes 26 210
!@ complex(8) :: bra(4*n,n), ket(4*n,n), overlap(n,n)
!@ call orbital_overlap(bra, ket, overlap)
module orbital_overlap_m
  implicit none
contains
  subroutine orbital_overlap(bra, ket, overlap)
    complex(8), intent(in) :: bra(:,:), ket(:,:)
    complex(8), intent(out) :: overlap(:,:)
    integer :: a, b
    do b = 1, size(ket,2)
      do a = 1, size(bra,2)
        overlap(a,b) = dot_product(bra(:,a), ket(:,b))
      end do
    end do
  end subroutine
end module orbital_overlap_m
