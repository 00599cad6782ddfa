// Every thread computes its own addresses: a padded transpose through workgroup memory. --arg 0 and 1 give the rows.
func.func @main(%a: memref<?x1024xf32>, %c: memref<1024x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %rows = memref.dim %a, %c0 : memref<?x1024xf32>
  %bands = arith.divui %rows, %c32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c32, %gy = %bands, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c8, %sz = %c1) {
    %tile = memref.alloc() : memref<32x33xf32, 3>
    %left = arith.muli %bx, %c32 : index
    %top = arith.muli %by, %c32 : index
    scf.for %y = %ty to %c32 step %c8 {
      %row = arith.addi %top, %y : index
      %column = arith.addi %left, %tx : index
      %value = memref.load %a[%row, %column] : memref<?x1024xf32>
      memref.store %value, %tile[%y, %tx] : memref<32x33xf32, 3>
    }
    gpu.barrier
    scf.for %y = %ty to %c32 step %c8 {
      %row = arith.addi %left, %y : index
      %column = arith.addi %top, %tx : index
      %value = memref.load %tile[%tx, %y] : memref<32x33xf32, 3>
      memref.store %value, %c[%row, %column] : memref<1024x?xf32>
    }
    gpu.terminator
  }
  return
}
