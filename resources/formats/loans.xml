<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet ss:Name="Loans"><Table>
<Row><Cell><Data ss:Type="String">Owner</Data></Cell><Cell><Data ss:Type="String">Status</Data></Cell><Cell><Data ss:Type="String">Income</Data></Cell><Cell><Data ss:Type="String">Default</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">Yes</Data></Cell><Cell><Data ss:Type="String">Single</Data></Cell><Cell><Data ss:Type="Number">125</Data></Cell><Cell><Data ss:Type="String">No</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">No</Data></Cell><Cell><Data ss:Type="String">Married</Data></Cell><Cell><Data ss:Type="Number">100</Data></Cell><Cell><Data ss:Type="String">No</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">No</Data></Cell><Cell><Data ss:Type="String">Single</Data></Cell><Cell><Data ss:Type="Number">70</Data></Cell><Cell><Data ss:Type="String">No</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">Yes</Data></Cell><Cell><Data ss:Type="String">Married</Data></Cell><Cell><Data ss:Type="Number">120</Data></Cell><Cell><Data ss:Type="String">No</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">No</Data></Cell><Cell><Data ss:Type="String">Divorced</Data></Cell><Cell><Data ss:Type="Number">95</Data></Cell><Cell><Data ss:Type="String">Yes</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">No</Data></Cell><Cell><Data ss:Type="String">Married</Data></Cell><Cell><Data ss:Type="Number">60</Data></Cell><Cell><Data ss:Type="String">No</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">Yes</Data></Cell><Cell><Data ss:Type="String">Divorced</Data></Cell><Cell><Data ss:Type="Number">220</Data></Cell><Cell><Data ss:Type="String">No</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">No</Data></Cell><Cell><Data ss:Type="String">Single</Data></Cell><Cell><Data ss:Type="Number">85</Data></Cell><Cell><Data ss:Type="String">Yes</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">No</Data></Cell><Cell><Data ss:Type="String">Married</Data></Cell><Cell><Data ss:Type="Number">75</Data></Cell><Cell><Data ss:Type="String">No</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">No</Data></Cell><Cell><Data ss:Type="String">Single</Data></Cell><Cell><Data ss:Type="Number">90</Data></Cell><Cell><Data ss:Type="String">Yes</Data></Cell></Row>
</Table></Worksheet>
</Workbook>
