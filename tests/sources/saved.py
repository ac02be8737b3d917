"""Files as people save them, and the rows that each holds."""

from pathlib import Path

INPUTS = Path(__file__).parent / "inputs"
SIX_ROWS = [
    ("001", "İADE İSTİYORUM, ürün kırık geldi"),
    ("002", 'Kargo geç geldi;\n"hızlı teslimat" yazıyordu'),
    ("003", "Işıklar üç gündür yanmıyor, sokağımız çok karanlık"),
    ("004", "null"),
    ("005", 'Ekran 15,6" ve çok güzel'),
    ("006", "=TOPLA(A1) <b>harika</b> ürün C:\\yeni\\"),
]
