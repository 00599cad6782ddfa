// A subgroup makes a 16 x 16 tile of C, from two loads of A and one of B a step. --arg 0, 1 and 3 give K.
!a_tile = !xegpu.tensor_desc<8x16xf16>
!b_tile = !xegpu.tensor_desc<16x16xf16>
!c_tile = !xegpu.tensor_desc<8x16xf32>

func.func @main(%a: memref<1024x?xf16>, %b: memref<?x1024xf16>, %c: memref<1024x1024xf32>, %depth: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %zero = arith.constant dense<0.0> : vector<8x16xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c64, %gy = %c8, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c128, %sy = %c1, %sz = %c1) {
    %subgroup = gpu.subgroup_id : index
    %top = arith.muli %bx, %c16 : index
    %middle = arith.addi %top, %c8 : index
    %left = affine.apply affine_map<(y, s) -> (y * 128 + s * 16)>(%by, %subgroup)
    %from_a = xegpu.create_nd_tdesc %a, shape: [1024, %depth], strides: [%depth, 1] : memref<1024x?xf16> -> !a_tile
    %from_b = xegpu.create_nd_tdesc %b, shape: [%depth, 1024], strides: [1024, 1] : memref<?x1024xf16> -> !b_tile
    %to_c = xegpu.create_nd_tdesc %c : memref<1024x1024xf32> -> !c_tile
    %sums:2 = scf.for %k = %c0 to %depth step %c16 iter_args(%upper = %zero, %lower = %zero)
        -> (vector<8x16xf32>, vector<8x16xf32>) {
      %a0 = xegpu.load_nd %from_a[%top, %k] : !a_tile -> vector<8x16xf16>
      %a1 = xegpu.load_nd %from_a[%middle, %k] : !a_tile -> vector<8x16xf16>
      %b0 = xegpu.load_nd %from_b[%k, %left] <{packed}> : !b_tile -> vector<8x16x2xf16>
      %s0 = xegpu.dpas %a0, %b0, %upper : vector<8x16xf16>, vector<8x16x2xf16>, vector<8x16xf32> -> vector<8x16xf32>
      %s1 = xegpu.dpas %a1, %b0, %lower : vector<8x16xf16>, vector<8x16x2xf16>, vector<8x16xf32> -> vector<8x16xf32>
      scf.yield %s0, %s1 : vector<8x16xf32>, vector<8x16xf32>
    }
    xegpu.store_nd %sums#0, %to_c[%top, %left] : vector<8x16xf32>, !c_tile
    xegpu.store_nd %sums#1, %to_c[%middle, %left] : vector<8x16xf32>, !c_tile
    gpu.terminator
  }
  return
}
