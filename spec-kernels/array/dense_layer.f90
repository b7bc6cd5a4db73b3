! One layer of a neural network on a batch: MATMUL, SPREAD, MERGE and a norm for each column.
!@ family array
!@ sizes 40 9000
!@ real(4) :: weights(48,36), bias(48), x(36,n), y(48,n)
!@ setup weights = weights - 1; bias = bias - 1
!@ call dense_layer(weights, bias, x, y)
module dense_layer_m
  implicit none
contains
  subroutine dense_layer(weights, bias, x, y)
    real, intent(in) :: weights(:,:), bias(:), x(:,:)
    real, intent(out) :: y(:,:)
    real :: largest(size(x,2))
    y = matmul(weights, x) + spread(bias, 2, size(x,2))
    y = merge(y, 0.1*y, y > 0)
    largest = maxval(abs(y), dim=1)
    y = y/spread(largest, 1, size(y,1))
  end subroutine
end module dense_layer_m
