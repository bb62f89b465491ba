"""Search by vectors, alone and fused with lexical search. Only `encoders` needs torch, and only `compressed` faiss."""
