! One level of a two-dimensional wavelet transform, written with sections of stride two.
!@ family array
!@ sizes 30 700
!@ real(4) :: image(2*n,2*n), bands(2*n,2*n)
!@ call haar_transform(image, 0.05, bands)
module haar_transform_m
  implicit none
contains
  subroutine haar_transform(image, threshold, bands)
    real, intent(in) :: image(:,:), threshold
    real, intent(out) :: bands(:,:)
    real, allocatable :: rows(:,:)
    integer :: m, n
    m = size(image,1)/2
    n = size(image,2)/2
    allocate(rows(2*m,2*n))
    rows(:m,:) = image(1::2,:) + image(2::2,:)
    rows(m+1:,:) = image(1::2,:) - image(2::2,:)
    bands(:,:n) = 0.5*(rows(:,1::2) + rows(:,2::2))
    bands(:,n+1:) = 0.5*(rows(:,1::2) - rows(:,2::2))
    bands(m+1:,n+1:) = sign(dim(abs(bands(m+1:,n+1:)), threshold), bands(m+1:,n+1:))
  end subroutine
end module haar_transform_m
