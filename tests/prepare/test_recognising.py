"""Which tables are order lines, and which of their columns is which."""

import numpy as np
import pandas as pd
import pytest
import yaml
from ledgers import shop

from segmentry.common.errors import SegmentryError
from segmentry.config.preparing import TransactionSettings
from segmentry.config.table import ReadSettings
from segmentry.ingest.table import type_frame
from segmentry.prepare.recognise import suspect_lines
from segmentry.prepare.rows import SourceRows
from segmentry.prepare.transactions import learn_transactions

LINES = shop(150).drop(columns=["region", "department"])
TOTAL = (LINES["quantity"] * LINES["unit_price"]).round(2)
ORDERS = (
    LINES.assign(total=TOTAL).groupby(["order_id", "order_date", "customer_id"], as_index=False)["total"].sum()
)
RANDOM = np.random.default_rng(0)


def learned(frame, **given):
    table = SourceRows.of_frame(*type_frame(frame, ReadSettings(), {})).table
    suspect = suspect_lines(table)
    return suspect and learn_transactions(table, TransactionSettings(**given), suspect, False, 5)[0]


def parts(frame, **given):
    found = learned(frame, **given)
    return found.order, found.date, found.customer, found.amount.text


@pytest.mark.parametrize(
    "header",
    [
        "InvoiceNo,InvoiceDate,CustomerID,Quantity,UnitPrice",
        "Invoice,InvoiceDate,Customer ID,Quantity,Price",
        "ORDERNUMBER,ORDERDATE,CUSTOMERNAME,QUANTITYORDERED,PRICEEACH",
        "receipt_no,timestamp,loyalty_card,qty,price",
        "basket_id,day,household_key,units,unit_price",
        "txn_id,created_at,email,items,price",
        "Order Number,Created,Client,Qty,Item Price",
        "Rechnungsnummer,Rechnungsdatum,Kundennummer,Menge,Einzelpreis",
        "Bestellnr,Datum,Kunde,Anzahl,Preis",
        "num_factura,fecha,id_cliente,cantidad,precio_unitario",
        "id_pedido,data_pedido,codigo_cliente,quantidade,preço",
        "N° commande,Date,Code client,Quantité,Prix unitaire",
        "numero_ordine,data,codice_cliente,quantità,prezzo",
        "factuurnummer,datum,klantnummer,aantal,prijs",
        "nr_faktury,data,id_klienta,ilość,cena",
        "Sipariş No,Tarih,Müşteri No,Adet,Birim Fiyat",
        "no_faktur,tanggal,id_pelanggan,jumlah,harga",
        "订单号,下单日期,客户编号,数量,单价",
        "注文番号,注文日,顧客ID,数量,単価",
    ],
)
def test_a_ledger_under_other_names(header):
    order, day, customer, pieces, price = header.split(",")
    found = learned(LINES.set_axis(header.split(","), axis=1))
    assert (found.order, found.date, found.customer) == (order, day, customer)
    assert found.amount.columns == [pieces, price]


PRODUCT = "quantity * unit_price"
SHAPES = {
    "no order": (LINES.drop(columns="order_id"), None, PRODUCT),
    "only a price": (LINES.drop(columns="quantity"), "order_id", "unit_price"),
    "a total as well": (LINES.assign(line_total=TOTAL), "order_id", "line_total"),
    "a total price": (LINES.assign(total_price=TOTAL), "order_id", "total_price"),
    "a discounted total": (
        LINES.assign(sales=TOTAL * 0.9, profit=TOTAL * 0.2, discount=0.1),
        "order_id",
        "sales",
    ),
    "tax and shipping": (
        LINES.assign(tax_amount=TOTAL * 0.2, shipping_cost=4.5, unit_cost=1.5),
        "order_id",
        PRODUCT,
    ),
    "the order's total on each line": (
        LINES.assign(order_total=TOTAL.groupby(LINES["order_id"]).transform("sum")),
        "order_id",
        PRODUCT,
    ),
    "the order's total on its first line": (
        LINES.assign(
            total=TOTAL.groupby(LINES["order_id"]).transform("sum").mask(LINES["order_id"].duplicated())
        ),
        "order_id",
        PRODUCT,
    ),
    "line numbers": (LINES.assign(order_line_id=range(len(LINES)), id=range(len(LINES))), "order_id", PRODUCT),
    "only line numbers": (LINES.drop(columns="order_id").assign(line_id=range(len(LINES))), None, PRODUCT),
    "a transaction per line": (LINES.assign(transaction_id=range(len(LINES))), "order_id", PRODUCT),
    "receipts that restart daily": (LINES.assign(order_id=LINES["order_id"] % 7), None, PRODUCT),
    "other dates": (
        LINES.assign(
            ship_date=LINES["order_date"] + pd.Timedelta(days=2), birth_date=pd.Timestamp("1980-01-01")
        ),
        "order_id",
        PRODUCT,
    ),
    "other keys": (
        LINES.assign(employee_id=LINES["order_id"] % 31, store_id=3, customer_name="N " + LINES["customer_id"]),
        "order_id",
        PRODUCT,
    ),
    "a way to pay": (
        LINES.assign(payment=np.where(LINES["order_id"] % 5, "Cash", "Credit")),
        "order_id",
        PRODUCT,
    ),
    "a row per order": (ORDERS, "order_id", "total"),
    "few who return": (pd.concat([ORDERS.drop_duplicates("customer_id"), ORDERS[-9:]]), "order_id", "total"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_ledger_in_another_shape(shape):
    frame, order, amount = SHAPES[shape]
    assert parts(frame) == (order, "order_date", "customer_id", amount)


def customers(rows=400, **more):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(0, 365, rows), "D")
    columns = {
        "customer_id": [f"C{n}" for n in range(rows)],
        "date": days,
        "spend": RANDOM.gamma(2, 50, rows).round(2),
    }
    return pd.DataFrame(columns | {"visits": RANDOM.poisson(4, rows)} | more)


def codes(prefix, levels, rows=400):
    return [f"{prefix}{n}" for n in RANDOM.integers(0, levels, rows)]


CUSTOMERS = {
    "a few repeated ids": pd.concat([customers(), customers(25)]),
    "a table pasted twice": pd.concat([customers()] * 2),
    "shared accounts": customers(account_id=codes("A", 100)),
    "their last order": pd.concat(
        [customers(last_order_id=range(400)), customers(20, last_order_id=range(20))]
    ),
    "no key, but branches": customers(branch_id=codes("B", 40), zip=codes("", 90)).drop(columns="customer_id"),
    "no key, but ages": customers(age=RANDOM.integers(18, 80, 400)).drop(columns="customer_id"),
    "a bare id, and agents": customers(agent_id=codes("A", 40)).rename(columns={"customer_id": "id"}),
    "an account's users": customers(account_id=codes("A", 100), age=RANDOM.integers(18, 80, 400)).rename(
        columns={"customer_id": "id"}
    ),
    "yes or no": customers(member=codes("m", 2), email=codes("e", 2)).drop(columns="customer_id"),
    "counts of orders": customers(orders=RANDOM.poisson(20, 400), purchase=RANDOM.poisson(30, 400)).drop(
        columns="customer_id"
    ),
    **{
        f"no key, but {name}": customers(**{name: RANDOM.poisson(9, 400)}).drop(columns="customer_id")
        for name in ("number_customer_service_calls", "No. of customer visits", "NumUserSessions")
    },
    "shops' customers": customers(
        customer_count=RANDOM.poisson(90, 400), number_of_members=RANDOM.poisson(90, 400)
    ).rename(columns={"customer_id": "store_id"}),
    "edited records": pd.concat([customers(), customers(80)]).rename(columns={"date": "updated_at"}),
}


@pytest.mark.parametrize("kind", CUSTOMERS)
def test_a_table_of_customers_is_no_ledger(kind):
    assert learned(CUSTOMERS[kind]) is None


def panel(dates):
    return pd.concat([customers(60).assign(date=day) for day in dates])


UNCLEAR = {
    "snapshots": panel(pd.date_range("2024-01-31", periods=6, freq="ME")),
    "snapshots of the customers": panel(pd.date_range("2024-01-01", periods=20)),
    "no column dates": ORDERS.drop(columns="order_date"),
    "no column is named like the customer": LINES.drop(columns="customer_id"),
    "though 'кто' repeats": ORDERS.drop(columns="order_id").set_axis(["когда", "кто", "сколько"], axis=1),
    "named like the amount": ORDERS.rename(columns={"total": "x"}),
    "money or a number of pieces": LINES.rename(columns={"quantity": "amount"}),
    "whole order's total": LINES.iloc[:, :3].assign(sku=range(len(LINES)), total=LINES["order_id"] % 97 + 0.5),
    "several currencies": ORDERS.assign(currency=np.where(ORDERS["order_id"] % 3, "EUR", "SEK")),
    "no minus sign": LINES.assign(quantity=LINES["quantity"].abs(), kind=np.where(TOTAL < 0, "Refund", "Sale")),
    "most amounts are negative": ORDERS.assign(total=-ORDERS["total"]),
    "could be the customer": ORDERS.assign(account_id=ORDERS["customer_id"].str[:-1]),
}


@pytest.mark.parametrize("doubt", UNCLEAR)
def test_an_unclear_ledger_stops_with_settings_to_paste(doubt):
    with pytest.raises(SegmentryError, match=doubt) as stop:
        learned(UNCLEAR[doubt])
    assert "prepare.transactions to false" in str(stop.value)
    pasted = yaml.safe_load(str(stop.value).partition("into the study: ")[2])["prepare"]["transactions"]
    if "COLUMN" not in pasted.values():
        assert parts(UNCLEAR[doubt], **pasted)[1:] == (pasted["date"], pasted["customer"], pasted["amount"])


def test_the_amount_to_paste_is_never_a_key_or_a_repeated_total():
    with pytest.raises(SegmentryError, match='amount: "y"'):
        learned(ORDERS.set_axis(["a", "date", "customer_id", "y"], axis=1))
    with pytest.raises(SegmentryError, match='amount: "COLUMN"'):
        learned(UNCLEAR["whole order's total"])


def test_a_repeated_total_counts_on_the_first_line_of_its_order():
    lines = UNCLEAR["whole order's total"]
    lines = lines.assign(position=lines.groupby("order_id").cumcount() + 1)
    with pytest.raises(SegmentryError, match='amount: "total", where: "position = 1"'):
        learned(lines)
    table = SourceRows.of_frame(*type_frame(lines, ReadSettings(), {})).table
    for where, warnings in [(None, 1), ("position = 1", 0)]:
        given = TransactionSettings(amount="total", where=where)
        assert len(learn_transactions(table, given, None, True, 5)[1]) == warnings


def test_only_what_customers_keep_comes_along():
    lines = shop(150)
    lines["coupon"] = np.where(np.arange(len(lines)) % 400 == 0, "SPRING", None)
    assert learned(lines).attributes == ["region"]


def test_a_guest_is_no_customer_but_number_zero_may_be():
    numbers = pd.to_numeric(LINES["customer_id"].str[1:])
    assert learned(LINES.fillna("Guest")).anonymous == ["Guest"]
    assert learned(LINES.assign(customer_id=numbers.fillna(-1).astype(int))).anonymous[0] == "-1"
    assert learned(LINES.assign(customer_id=numbers).dropna().astype({"customer_id": int})).anonymous == []
